package query

import (
	"context"

	"laltweb/internal/analysis"
	"laltweb/internal/catalog"
)

// Survey returns the token counts, and what the checks need of the scan.
func Survey(ctx context.Context, e *catalog.Entry) (*analysis.Survey, error) {
	return analyze(ctx, e, "survey", e.Catalog().Analyzer().Survey)
}
