package catalog

import (
	"context"
	"fmt"

	"laltweb/internal/dataset"
	"laltweb/internal/export"
)

// Export returns the samples that a filter keeps as a file that is ready to
// write, or an [*export.UnfitError] if the format cannot hold them.
func (e *Entry) Export(ctx context.Context, filter Filter, format export.Format, include export.Include) (export.File, error) {
	subset, err := e.Subset(ctx, filter)
	if err != nil {
		return export.File{}, err
	}
	file := export.File{Data: subset.data, Selection: subset.Selection, Format: format, Include: include}
	_, err = Job[struct{}]{
		Key: fmt.Sprint("export ", filter, format),
		Work: func(ctx context.Context, progress *dataset.Progress) (struct{}, error) {
			return struct{}{}, file.Check(ctx, progress)
		},
	}.Do(ctx, e)
	return file, err
}
