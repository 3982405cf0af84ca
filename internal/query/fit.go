package query

import (
	"context"
	"errors"

	"laltweb/internal/analysis"
	"laltweb/internal/analysis/checks"
	"laltweb/internal/catalog"
)

// cacheFit runs the check of the tokenizer, which leaves its outcome in the cache.
func cacheFit(ctx context.Context, e *catalog.Entry) error {
	_, err := findingOf(ctx, e, checks.WrongTokenizerCode)
	if _, skipped := errors.AsType[analysis.Unanswerable](err); skipped {
		return nil
	}
	return err
}
