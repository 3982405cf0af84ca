package query

import (
	"context"
	"fmt"

	"laltweb/internal/catalog"
	"laltweb/internal/dataset"
	"laltweb/internal/jobs"
	"laltweb/internal/tensor"
)

// A Slice is a selection from one tensor of a file.
type Slice struct {
	*tensor.Selection
	file *catalog.TensorFile
	key  string
}

// SliceOf selects from the tensor with an id. See [tensor.Tensor.Select].
func SliceOf(f *catalog.TensorFile, id int, expression string, transpose bool) (Slice, error) {
	selection, err := f.Tensors[id].Select(expression, transpose)
	return Slice{selection, f, fmt.Sprintf("%d %q %v", id, expression, transpose)}, err
}

// Preview is [tensor.Selection.Preview] as a job.
func (s Slice) Preview(ctx context.Context, limit int64) (tensor.Preview, error) {
	return jobs.Job[tensor.Preview]{
		Key: fmt.Sprint("preview ", s.key, " ", limit),
		Work: func(ctx context.Context, progress *dataset.Progress) (tensor.Preview, error) {
			progress.Expect(min(limit, s.Count()))
			return s.Reporting(progress.Advance).Preview(ctx, limit)
		},
	}.Do(ctx, s.file.Scope)
}

// Fold is [tensor.Selection.Fold] as a job, or with an axis [tensor.Selection.FoldAlong].
func (s Slice) Fold(ctx context.Context, ops []tensor.Op, axis *int) (tensor.Folded, error) {
	key := fmt.Sprint("fold ", s.key, ops)
	if axis != nil {
		key += fmt.Sprint(*axis)
	}
	return jobs.Job[tensor.Folded]{
		Key: key,
		Work: func(ctx context.Context, progress *dataset.Progress) (tensor.Folded, error) {
			progress.Expect(s.Count())
			if axis == nil {
				return s.Reporting(progress.Advance).Fold(ctx, ops)
			}
			return s.Reporting(progress.Advance).FoldAlong(ctx, ops, *axis)
		},
	}.Do(ctx, s.file.Scope)
}
