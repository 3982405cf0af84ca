package query

import (
	"context"
	"fmt"

	"laltweb/internal/catalog"
	"laltweb/internal/dataset"
	"laltweb/internal/jobs"
	"laltweb/internal/tensor"
)

// neighborCount is how many of the nearest rows a token is shown with.
const neighborCount = 10

// A Neighborhood is where a token's row lies in the embedding table.
type Neighborhood struct {
	Norm    float64
	Nearest []tensor.Neighbor
}

// NeighborhoodOf returns nil if there is no embedding table, or no such row in it.
func NeighborhoodOf(ctx context.Context, e *catalog.Entry, id int64) (*Neighborhood, error) {
	table := e.Embedding.Table
	if table == nil || id < 0 || id >= table.Shape[0] {
		return nil, nil //nolint:nilnil // A token need not have a row.
	}
	return jobs.Job[*Neighborhood]{
		Key: fmt.Sprint("neighborhood ", id),
		Work: func(ctx context.Context, _ *dataset.Progress) (*Neighborhood, error) {
			norm, nearest, err := table.Nearest(ctx, id, neighborCount)
			return &Neighborhood{norm, nearest}, err
		},
	}.Do(ctx, e.Scope)
}
