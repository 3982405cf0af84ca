package compare

import (
	"cmp"
	"math"
	"slices"

	"laltweb/internal/analysis/counts"
)

// maxShifts is how many shifted tokens a comparison lists.
const maxShifts = 50

// A Shift is a token's counts, and its share of one dataset less its share of the other.
type Shift struct {
	ID, Count, OtherCount int64
	Shift                 float64
}

// compareCounts returns the divergence of two distributions of tokens, and the largest shifts.
func compareCounts(own, other *counts.Counts) (divergence float64, shifts []Shift) {
	if own.Tokens == 0 || other.Tokens == 0 {
		return math.NaN(), nil
	}
	add := func(id int64) {
		s := Shift{ID: id, Count: own.Of(id), OtherCount: other.Of(id)}
		p, q := float64(s.Count)/float64(own.Tokens), float64(s.OtherCount)/float64(other.Tokens)
		for _, share := range []float64{p, q} {
			if share > 0 {
				divergence += float64(share / 2 * math.Log2(2*share/(p+q)))
			}
		}
		if s.Shift = p - q; s.Shift != 0 {
			shifts = append(shifts, s)
		}
	}
	for _, token := range own.Used {
		add(token.ID)
	}
	for _, token := range other.Used {
		if own.Of(token.ID) == 0 {
			add(token.ID)
		}
	}
	slices.SortFunc(shifts, func(a, b Shift) int {
		return cmp.Or(cmp.Compare(math.Abs(b.Shift), math.Abs(a.Shift)), cmp.Compare(a.ID, b.ID))
	})
	return min(max(divergence, 0), 1), slices.Clone(shifts[:min(len(shifts), maxShifts)])
}
