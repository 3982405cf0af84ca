package query

import (
	"context"
	"fmt"

	"laltweb/internal/catalog"
	"laltweb/internal/dataset"
	"laltweb/internal/export"
)

// An ExportRequest says which samples to write, and how.
type ExportRequest struct {
	Format  export.Format
	Include export.Include
	Filter  Filter
}

// Export returns a file that is ready to write, or an [*export.UnfitError] if the format cannot hold the samples.
func Export(ctx context.Context, e *catalog.Entry, r ExportRequest) (export.File, error) {
	d, err := e.Wait(ctx)
	if err != nil {
		return export.File{}, err
	}
	if r.Format != export.JSONL && r.Include != (export.Include{}) {
		return export.File{}, Invalid("LALT holds only ids; leave out include, or choose the format jsonl")
	} else if err := r.Include.Check(d); err != nil {
		return export.File{}, Invalid(err.Error())
	}
	subset, err := r.Filter.Apply(ctx, e)
	if err != nil {
		return export.File{}, err
	}
	key := fmt.Sprint("export ", r.Format, r.Include, subset.Tag())
	return compute(ctx, e, key, func(ctx context.Context, d *dataset.Dataset, progress *dataset.Progress) (export.File, error) {
		file := export.File{Data: d, Selection: subset.Selection, Format: r.Format, Include: r.Include}
		return file, file.Check(ctx, progress)
	})
}
