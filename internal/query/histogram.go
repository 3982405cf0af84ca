package query

import (
	"context"
	"fmt"

	"laltweb/internal/analysis/measure"
	"laltweb/internal/dataset"
)

// Lengths returns the table of the kept samples' lengths.
func (s Subset) Lengths(ctx context.Context) (dataset.Lengths, error) {
	if lengths, ok := s.filter.onlyLengths(); ok {
		return s.Data.Lengths.Within(lengths), nil
	}
	return compute(ctx, s.entry, "lengths of "+s.tag, func(ctx context.Context, d *dataset.Dataset, _ *dataset.Progress) (dataset.Lengths, error) {
		return d.LengthsOf(ctx, s.Selection)
	})
}

// Histogram spreads at most bins bins over the kept samples' values of a measure or a column.
func (s Subset) Histogram(ctx context.Context, of string, bins int, logarithmic bool) (measure.Histogram, error) {
	series, err := loadNumbers(ctx, s.entry, "of", of)
	if err != nil {
		return measure.Histogram{}, err
	}
	key := fmt.Sprintf("histogram %s %q %d %t", s.tag, of, bins, logarithmic)
	return compute(ctx, s.entry, key, func(ctx context.Context, _ *dataset.Dataset, _ *dataset.Progress) (measure.Histogram, error) {
		return series.Histogram(ctx, s.Selection, bins, logarithmic)
	})
}
