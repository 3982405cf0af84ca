package query

import (
	"context"
	"errors"
	"fmt"

	"laltweb/internal/catalog"
	"laltweb/internal/dataset"
	"laltweb/internal/export"
)

// An ExportRequest says which samples to write, and how.
type ExportRequest struct {
	export.Options
	Filter Filter
}

// An ExportPreview says what an export would write, and what it would leave out.
type ExportPreview struct {
	Format       string    `json:"format"`
	DType        *string   `json:"dtype"`
	Samples      int64     `json:"n_samples"`
	Tokens       int64     `json:"n_tokens"`
	InputSamples int64     `json:"n_input_samples"`
	InputTokens  int64     `json:"n_input_tokens"`
	Removed      []Removal `json:"removed"`
	// Partial is set for a damaged dataset. The first of the notes then says why.
	Partial bool     `json:"partial"`
	Notes   []string `json:"notes"`
	// One of Refusal and Plan is nil.
	Refusal *export.Refusal `json:"refusal"`
	Plan    *export.Plan    `json:"-"`
}

// Export returns a plan that is ready to write, or an [*export.Refusal] if the copy would not be faithful.
func Export(ctx context.Context, e *catalog.Entry, r ExportRequest) (*export.Plan, error) {
	d, err := e.Wait(ctx)
	if err != nil {
		return nil, err
	}
	options, err := r.Resolve(d)
	if err != nil {
		return nil, Invalid(err.Error())
	}
	subset, err := r.Filter.Apply(ctx, e)
	if err != nil {
		return nil, err
	}
	input := export.Input{Data: d, Selection: subset.Selection, ScratchDir: e.Catalog().ScratchDir()}
	if options.Include.Measures {
		input.Measures = func(ctx context.Context, samples []int64) ([][]byte, error) { return Measures(ctx, e, samples) }
		// Their scans run now, before the first byte.
		if _, err := input.Measures(ctx, nil); err != nil {
			return nil, err
		}
	}
	key := fmt.Sprint("export ", options, subset.Tag())
	return compute(ctx, e, key, func(ctx context.Context, _ *dataset.Dataset, progress *dataset.Progress) (*export.Plan, error) {
		return export.Prepare(ctx, input, options, progress)
	})
}

// PreviewExport is [Export] that also counts what each filter removes, and has a refusal as part of its answer.
func PreviewExport(ctx context.Context, e *catalog.Entry, r ExportRequest) (*ExportPreview, error) {
	plan, err := Export(ctx, e, r)
	refusal, refused := errors.AsType[*export.Refusal](err)
	if err != nil && !refused {
		return nil, err
	}
	subset, err := r.Filter.Apply(ctx, e)
	if err != nil {
		return nil, err
	}
	d := subset.Data
	options, _ := r.Resolve(d) // Export has reported any failure.
	p := &ExportPreview{
		Format: options.Format, Samples: subset.Len(), Tokens: d.Tokens(), InputSamples: d.Len(), InputTokens: d.Tokens(),
		Notes: []string{}, Refusal: refusal,
	}
	if p.Removed, err = subset.Removals(ctx); err != nil {
		return nil, err
	}
	for _, removal := range p.Removed {
		p.Tokens -= removal.Tokens
	}
	if damage := export.Damage(d); damage != "" {
		p.Partial, p.Notes = true, append(p.Notes, damage)
	}
	caveats, err := r.Filter.caveats(ctx, e)
	if err != nil {
		return nil, err
	}
	if p.Notes = append(p.Notes, caveats...); !refused {
		p.Plan, p.Notes = plan, append(p.Notes, plan.Notes...)
		if plan.DType != 0 {
			p.DType = new(plan.DType.String())
		}
	}
	return p, nil
}
