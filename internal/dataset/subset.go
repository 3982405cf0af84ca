package dataset

import (
	"context"
	"math"
	"sync/atomic"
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

// TokensOf returns the sum of some samples' lengths.
func (d *Dataset) TokensOf(ctx context.Context, samples *Selection) (int64, error) {
	var total atomic.Int64
	err := d.eachBounds(ctx, nil, func(first int64, bounds []int64) {
		var tokens int64
		for i, end := range bounds[1:] {
			tokens += (end - bounds[i]) * samples.words.Bit(first+int64(i))
		}
		total.Add(tokens)
	})
	return total.Load(), err
}
