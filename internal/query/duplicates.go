package query

import (
	"context"

	"laltweb/internal/analysis"
	"laltweb/internal/catalog"
	"laltweb/internal/dataset"
)

// Duplicates returns the groups of equal samples, and the samples that repeat an earlier one.
func Duplicates(ctx context.Context, e *catalog.Entry) (*analysis.Duplicates, error) {
	return analyze(ctx, e, "duplicates", func(ctx context.Context, d *dataset.Dataset, progress *dataset.Progress) (*analysis.Duplicates, error) {
		// The survey's scan leaves the hashes in the cache, so one scan serves both.
		if e.Catalog().Cache() != nil {
			if _, err := Survey(ctx, e); err != nil {
				return nil, err
			}
		}
		return e.Catalog().Analyzer().Duplicates(ctx, d, progress)
	})
}
