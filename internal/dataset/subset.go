package dataset

import (
	"context"
	"math"
)

// SelectAll returns the subset that has all of n samples.
func SelectAll(n int64) *Selection {
	s := NewSelection(n)
	for i := range s.words {
		s.words[i] = math.MaxUint64 >> max(int64(i+1)*64-n, 0)
	}
	return s
}

// LengthsOf returns the table of some samples' lengths.
func (d *Dataset) LengthsOf(ctx context.Context, samples *Selection) (Lengths, error) {
	var counts Tally
	err := d.eachLength(ctx, samples, AnyLength, func(_, length int64) bool {
		counts.Add(length, 1)
		return true
	})
	return newLengths(&counts), err
}
