package query

import (
	"context"
	"fmt"

	"laltweb/internal/analysis"
	"laltweb/internal/catalog"
	"laltweb/internal/dataset"
	"laltweb/internal/jobs"
)

// Compare sets the dataset against another.
func Compare(ctx context.Context, e *catalog.Entry, other *catalog.Entry) (*analysis.Comparison, error) {
	for _, entry := range []*catalog.Entry{e, other} {
		if _, err := entry.Wait(ctx); err != nil {
			return nil, fmt.Errorf("%s: %w", entry.Name, err)
		}
	}
	if err := analysis.Comparable(e.Tokenization, other.Tokenization); err != nil {
		return nil, err
	}
	return jobs.Job[*analysis.Comparison]{
		Key: "compare " + other.Tag(),
		Work: func(ctx context.Context, progress *dataset.Progress) (*analysis.Comparison, error) {
			ours, err := Survey(ctx, e)
			if err != nil {
				return nil, err
			}
			theirs, err := Survey(ctx, other)
			if err != nil {
				return nil, err
			}
			return e.Catalog().Analyzer().Compare(ctx, ours, theirs, progress)
		},
	}.Do(ctx, e.Scope)
}
