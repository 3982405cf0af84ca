package catalog

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"laltweb/internal/analysis"
	"laltweb/internal/dataset"
	"laltweb/internal/export"
)

// An ExportRequest says which samples to write, and how.
type ExportRequest struct {
	Format  export.Format
	Include export.Include
	Filter
	// Exclude leaves out the samples that the findings with these codes name.
	Exclude []string
	// Dedup leaves out the samples that equal an earlier one of the dataset.
	Dedup bool
}

// codes returns the findings that the request depends on.
func (r ExportRequest) codes() (codes []string) {
	for _, code := range r.Exclude {
		codes = append(codes, strings.ToLower(code))
	}
	if r.Finding != "" {
		codes = append(codes, r.Finding)
	}
	return codes
}

// Check returns an error that says what to change in a request that makes no sense for the dataset.
func (r ExportRequest) Check(d *dataset.Dataset) error {
	for _, code := range r.codes() {
		if !slices.Contains(analysis.Codes(), code) {
			return fmt.Errorf("there is no finding %.60q; there are: %s", code, strings.Join(analysis.Codes(), ", "))
		}
	}
	if r.Format != export.JSONL && r.Include != (export.Include{}) {
		return errors.New("LALT holds only ids; leave out include, or choose the format jsonl")
	}
	if r.Dedup && !analysis.HoldsDocuments(d) {
		return errors.New("dedup is for documents, and dropping repeated sentences or windows would cut holes in them; leave it out")
	}
	return r.Include.Check(d)
}

// Export returns a file that is ready to write, or an [*export.UnfitError] if
// the format cannot hold the samples. The request must have passed its Check.
func (e *Entry) Export(ctx context.Context, r ExportRequest) (export.File, error) {
	d, err := e.Wait(ctx)
	if err != nil {
		return export.File{}, err
	}
	return Job[export.File]{
		Key: fmt.Sprint("export ", r),
		Work: func(ctx context.Context, progress *dataset.Progress) (file export.File, err error) {
			file = export.File{Data: d, Format: r.Format, Include: r.Include}
			if file.Selection, err = e.exported(ctx, d, r); err != nil {
				return file, err
			}
			return file, file.Check(ctx, progress)
		},
	}.Do(ctx, e)
}

// exported returns the samples to write, or nil for all.
func (e *Entry) exported(ctx context.Context, d *dataset.Dataset, r ExportRequest) (*dataset.Selection, error) {
	subset, err := e.Subset(ctx, r.Filter)
	if err != nil || !r.Dedup && len(r.Exclude) == 0 {
		return subset.Selection, err
	}
	kept, err := d.Select(ctx, dataset.AnyLength, subset.Selection, nil) // The subset is shared, and this is a copy.
	if err != nil {
		return nil, err
	}
	if r.Dedup {
		duplicates, err := e.Duplicates(ctx)
		if err != nil {
			return nil, err
		}
		kept.Remove(duplicates.Repeats)
	}
	for _, code := range r.Exclude {
		named, err := e.FindingSamples(ctx, strings.ToLower(code))
		if err != nil {
			return nil, err
		}
		kept.Remove(named)
	}
	return kept, nil
}
