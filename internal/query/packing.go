package query

import (
	"context"
	"fmt"

	"laltweb/internal/catalog"
	"laltweb/internal/dataset"
)

// Pack works out what rows of seqLen tokens would waste and cut.
func Pack(ctx context.Context, e *catalog.Entry, seqLen int64) (dataset.Packings, error) {
	return compute(ctx, e, fmt.Sprint("pack ", seqLen), func(ctx context.Context, d *dataset.Dataset, progress *dataset.Progress) (dataset.Packings, error) {
		return d.Pack(ctx, seqLen, progress)
	})
}
