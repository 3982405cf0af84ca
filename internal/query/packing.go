package query

import (
	"context"
	"fmt"
	"slices"

	"laltweb/internal/catalog"
	"laltweb/internal/dataset"
)

// Pack works out what rows of seqLen tokens would waste and cut. Stored padding is not a sample's content.
func Pack(ctx context.Context, e *catalog.Entry, seqLen int64) (dataset.Packings, error) {
	return compute(ctx, e, fmt.Sprint("pack ", seqLen), func(ctx context.Context, d *dataset.Dataset, progress *dataset.Progress) (dataset.Packings, error) {
		d, err := unpadded(ctx, e, d)
		if err != nil {
			return dataset.Packings{}, err
		}
		return d.Pack(ctx, seqLen, progress)
	})
}

// unpadded spares a scan where the samples cannot be padded: without a mask, padded rows are all of one length.
func unpadded(ctx context.Context, e *catalog.Entry, d *dataset.Dataset) (*dataset.Dataset, error) {
	lengths, _ := d.Lengths.Summary()
	if !slices.ContainsFunc(d.Shards, (*dataset.Shard).MarksPadding) && (lengths.Min < lengths.Max || d.Pad == d.EOS) {
		return d, nil
	}
	return compute(ctx, e, "unpadded", func(ctx context.Context, d *dataset.Dataset, _ *dataset.Progress) (*dataset.Dataset, error) {
		return d.WithoutPadding(ctx)
	})
}
