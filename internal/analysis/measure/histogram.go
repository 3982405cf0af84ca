package measure

import (
	"context"
	"math"
	"sort"

	"laltweb/internal/dataset"
)

// A Histogram has in bin i the values from Edges[i] up to but excluding
// Edges[i+1]. The last bin of a series that is not whole includes its upper edge.
type Histogram struct {
	Edges  []float64 `json:"edges"`
	Counts []int64   `json:"counts"`
	Tokens []int64   `json:"tokens"`
	// Missing counts the samples that have no value, or an infinite one.
	Missing int64 `json:"n_missing"`
}

// Histogram spreads at most bins bins over the values of the selected samples, of equal width or of equal ratio.
func (s *Series) Histogram(ctx context.Context, selected *dataset.Selection, bins int, logarithmic bool) (Histogram, error) {
	h := Histogram{Edges: []float64{}}
	extent := extent{math.Inf(1), math.Inf(1), math.Inf(-1)}
	err := s.each(ctx, func(r run) error {
		for _, number := range r.among(selected) {
			if finite(number) {
				extent.add(number)
			} else {
				h.Missing++
			}
		}
		return nil
	})
	if extent.lowest <= extent.highest {
		h.Edges = extent.edges(bins, logarithmic, s.Kind == Whole || s.Kind == Boolean)
	}
	bins = max(len(h.Edges)-1, 0)
	if h.Counts, h.Tokens = make([]int64, bins), make([]int64, bins); err != nil || bins == 0 {
		return h, err
	}
	return h, s.each(ctx, func(r run) error {
		lengthOf, inner := r.lengths(s.data), h.Edges[1:bins]
		for sample, number := range r.among(selected) {
			if finite(number) {
				bin := sort.Search(len(inner), func(i int) bool { return inner[i] > number })
				h.Counts[bin]++
				h.Tokens[bin] += lengthOf(sample)
			}
		}
		return nil
	})
}

func finite(number float64) bool { return math.Abs(number) <= math.MaxFloat64 }

type extent struct{ lowest, lowestPositive, highest float64 }

func (e *extent) add(number float64) {
	if number < e.lowest {
		e.lowest = number
	}
	if number > 0 && number < e.lowestPositive {
		e.lowestPositive = number
	}
	if number > e.highest {
		e.highest = number
	}
}

// edges are whole numbers, up to the highest plus 1, if the values are. Edges that are equal merge.
func (e extent) edges(bins int, logarithmic, whole bool) []float64 {
	first, last := e.lowest, e.highest
	if whole {
		first, last = wholeBounds(first, last)
	}
	edges := []float64{first}
	if logarithmic = logarithmic && e.highest > 0 && bins > 1; logarithmic && first <= 0 {
		// No ratio leads up from 0, so the values that are not positive get a bin to themselves.
		first, bins = e.lowestPositive, bins-1
		edges = append(edges, first)
	}
	for i := 1; i < bins; i++ {
		share := float64(i) / float64(bins)
		edge := first + float64(last*share) - float64(first*share) // The conversions forbid fusing, which differs by processor.
		if logarithmic {
			edge = math.Pow(first, 1-share) * math.Pow(last, share)
		}
		if whole {
			edge = math.RoundToEven(edge)
		}
		if edges[len(edges)-1] < edge && edge < last {
			edges = append(edges, edge)
		}
	}
	return append(edges, last)
}

// wholeBounds returns the outer edges for integers. Those from 2^53 on were
// rounded, so their edge moves out by one float64, to hold them for sure.
func wholeBounds(lowest, highest float64) (first, last float64) {
	if math.Abs(lowest) >= 1<<53 {
		lowest = math.Nextafter(lowest, math.Inf(-1))
	}
	return lowest, max(highest+1, math.Nextafter(highest, math.Inf(1)))
}
