package query

import (
	"context"

	"laltweb/internal/analysis"
	"laltweb/internal/analysis/checks"
	"laltweb/internal/analysis/counts"
	"laltweb/internal/budget"
	"laltweb/internal/catalog"
	"laltweb/internal/dataset"
)

func resources(e *catalog.Entry) analysis.Resources {
	return analysis.Resources{Cache: e.Catalog().Cache(), Memory: budget.Analyses}
}

// observe makes the one pass that counts, hashes and marks, unless the cache has its results.
func observe(ctx context.Context, e *catalog.Entry) (*checks.Observations, error) {
	return compute(ctx, e, "observations", func(ctx context.Context, d *dataset.Dataset, progress *dataset.Progress) (*checks.Observations, error) {
		return checks.Observe(ctx, resources(e), d, progress)
	})
}

// Counts returns how often each token occurs.
func Counts(ctx context.Context, e *catalog.Entry) (*counts.Counts, error) {
	observed, err := observe(ctx, e)
	if err != nil {
		return nil, err
	}
	return observed.Counts, nil
}

// Training returns what a model would be trained on.
func Training(ctx context.Context, e *catalog.Entry) (*checks.Training, error) {
	return analyze(ctx, e, "training", func(ctx context.Context, _ *dataset.Dataset, progress *dataset.Progress) (*checks.Training, error) {
		observed, err := observe(ctx, e)
		if err != nil {
			return nil, err
		}
		return observed.Training(ctx, progress)
	})
}
