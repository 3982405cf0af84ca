package query

import (
	"context"
	"errors"

	"laltweb/internal/analysis"
	"laltweb/internal/analysis/checks"
	"laltweb/internal/analysis/fit"
	"laltweb/internal/catalog"
	"laltweb/internal/dataset"
	"laltweb/internal/encode"
	"laltweb/internal/pool"
)

// cacheFit runs the check of the tokenizer, which leaves its outcome in the cache.
func cacheFit(ctx context.Context, e *catalog.Entry) error {
	_, err := findingOf(ctx, e, checks.WrongTokenizerCode)
	if _, skipped := errors.AsType[analysis.Unanswerable](err); skipped {
		return nil
	}
	return err
}

// prepareFit has the encoder built beside the pass, if the check of the tokenizer is going to need it.
func prepareFit(ctx context.Context, e *catalog.Entry, d *dataset.Dataset) {
	if d.Vocabulary == nil || fit.IsCached(d, e.Catalog().Cache()) {
		return
	}
	go func() {
		_ = pool.Run(ctx, func() error { // The check gets the same error, and reports it.
			_, err := encode.For(d.Vocabulary)
			return err
		})
	}()
}
