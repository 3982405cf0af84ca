package measure

import (
	"cmp"
	"context"
	"math"
	"slices"

	"laltweb/internal/dataset"
)

// A key is a value in a form that sorts as unsigned integers do.
type key struct {
	number        uint64
	roundingError uint16
}

func (k key) less(other key) bool {
	return k.number < other.number || k.number == other.number && k.roundingError < other.roundingError
}

type ranked struct {
	key    key
	sample int64
}

func compareRanked(a, b ranked) int {
	return cmp.Or(cmp.Compare(a.key.number, b.key.number), cmp.Compare(a.key.roundingError, b.key.roundingError), cmp.Compare(a.sample, b.sample))
}

// sortKey keeps the order of numbers, or reverses it. Either way NaN comes last.
func sortKey(number float64, roundingError int16, descending bool) key {
	if math.IsNaN(number) {
		return key{number: math.MaxUint64}
	} else if descending {
		number, roundingError = -number, -roundingError
	}
	if number == 0 {
		number = 0 // -0 ties with 0.
	}
	return key{orderedBits(number), uint16(roundingError) ^ 1<<15}
}

// Sort returns up to n samples, from rank from on, of the order by value and then
// by number. It sorts the selected samples, or all if that is nil, and holds only about n at a time.
func (s *Series) Sort(ctx context.Context, selected *dataset.Selection, descending bool, from int64, n int) ([]int64, error) {
	eachKey := func(visit func(ranked)) error {
		return s.each(ctx, func(r run) error {
			for sample, number := range r.among(selected) {
				visit(ranked{sortKey(number, r.roundingErrorAt(sample-r.first), descending), sample})
			}
			return nil
		})
	}
	lowest, tiesToSkip, err := keyAtRank(eachKey, from)
	if err != nil {
		return nil, err
	}
	var best []ranked
	highest, full := key{}, false
	trim := func() {
		slices.SortFunc(best, compareRanked)
		if full = len(best) >= n; full {
			best, highest = best[:n], best[n-1].key
		}
	}
	err = eachKey(func(r ranked) {
		switch {
		case r.key.less(lowest) || full && !r.key.less(highest):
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
func keyAtRank(eachKey func(func(ranked)) error, rank int64) (found key, ties int64, err error) {
	if rank == 0 {
		return key{}, 0, nil // No key is below this one.
	}
	// nextDigit counts the keys that start as found does by their next digit, and returns the digit that the rank falls in.
	nextDigit := func(digitOf func(key) (digit uint16, startsAlike bool)) (digit uint16) {
		counts := make([]int64, 1<<16)
		err = cmp.Or(err, eachKey(func(r ranked) {
			if digit, startsAlike := digitOf(r.key); startsAlike {
				counts[digit]++
			}
		}))
		for ; digit < math.MaxUint16 && rank >= counts[digit]; digit++ {
			rank -= counts[digit]
		}
		return digit
	}
	for shift := 48; shift >= 0; shift -= 16 {
		digit := nextDigit(func(k key) (uint16, bool) { return uint16(k.number >> shift), (k.number^found.number)>>shift < 1<<16 })
		found.number |= uint64(digit) << shift
	}
	found.roundingError = nextDigit(func(k key) (uint16, bool) { return k.roundingError, k.number == found.number })
	return found, rank, err
}
