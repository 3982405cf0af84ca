package measure

import (
	"cmp"
	"context"
	"math"
	"slices"

	"laltweb/internal/dataset"
)

// A ranked sample has its value as a key that sorts as integers do.
type ranked struct {
	key    uint64
	sample int64
}

func compareRanked(a, b ranked) int {
	return cmp.Or(cmp.Compare(a.key, b.key), cmp.Compare(a.sample, b.sample))
}

// sortKey keeps the order of numbers, or reverses it. Either way NaN comes last.
func sortKey(number float64, descending bool) uint64 {
	if math.IsNaN(number) {
		return math.MaxUint64
	} else if descending {
		number = -number
	}
	key := math.Float64bits(number)
	if number < 0 {
		return ^key
	}
	return key | 1<<63
}

// Sort returns up to n samples, from rank from on, of the order by value and then
// by number. It sorts the selected samples, or all if that is nil, and holds only about n at a time.
func (s *Series) Sort(ctx context.Context, selected *dataset.Selection, descending bool, from int64, n int) ([]int64, error) {
	eachKey := func(visit func(ranked)) error {
		return s.each(ctx, func(r run) error {
			for sample, number := range r.among(selected) {
				visit(ranked{sortKey(number, descending), sample})
			}
			return nil
		})
	}
	lowest, tiesToSkip, err := keyAtRank(eachKey, from)
	if err != nil {
		return nil, err
	}
	var best []ranked
	highest, full := uint64(0), false
	trim := func() {
		slices.SortFunc(best, compareRanked)
		if full = len(best) >= n; full {
			best, highest = best[:n], best[n-1].key
		}
	}
	err = eachKey(func(r ranked) {
		switch {
		case r.key < lowest || full && r.key >= highest:
		case r.key == lowest && tiesToSkip > 0:
			tiesToSkip--
		default:
			if best = append(best, r); len(best) == 2*n {
				trim()
			}
		}
	})
	trim()
	samples := make([]int64, len(best))
	for i, r := range best {
		samples[i] = r.sample
	}
	return samples, err
}

// keyAtRank is a radix select, 16 bits a pass. It returns the key that has a
// rank, which must exist, and how many equal keys come before it.
func keyAtRank(eachKey func(func(ranked)) error, rank int64) (key uint64, ties int64, err error) {
	if rank == 0 {
		return 0, 0, nil // No key is below this one.
	}
	for shift := 48; shift >= 0; shift -= 16 {
		counts := make([]int64, 1<<16)
		err := eachKey(func(r ranked) {
			if digit := (r.key ^ key) >> shift; digit < 1<<16 {
				counts[digit]++
			}
		})
		if err != nil {
			return 0, 0, err
		}
		digit := 0
		for ; digit < len(counts)-1 && rank >= counts[digit]; digit++ {
			rank -= counts[digit]
		}
		key |= uint64(digit) << shift
	}
	return key, rank, nil
}
