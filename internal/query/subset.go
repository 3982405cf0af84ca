package query

import (
	"context"

	"laltweb/internal/catalog"
	"laltweb/internal/dataset"
)

// A Subset is the samples that a filter keeps, numbered from 0.
type Subset struct {
	Data *dataset.Dataset
	// Selection is nil when all are kept. It must not be changed.
	Selection *dataset.Selection

	entry  *catalog.Entry
	filter Filter
	tag    string
}

// Apply returns the samples that the filter keeps. Lists, batches, histograms and exports share the result.
func (f Filter) Apply(ctx context.Context, e *catalog.Entry) (Subset, error) {
	d, err := e.Wait(ctx)
	subset := Subset{Data: d, entry: e, filter: f}
	if err != nil || f.KeepsAll() {
		return subset, err
	}
	if subset.tag, err = f.Tag(ctx, e); err != nil {
		return subset, err
	}
	subset.Selection, err = compute(ctx, e, "filter "+subset.tag, func(ctx context.Context, d *dataset.Dataset, _ *dataset.Progress) (*dataset.Selection, error) {
		kept := dataset.SelectAll(d.Len())
		for _, c := range f.conditions {
			if err := f.narrow(ctx, e, c, kept); err != nil {
				return nil, err
			}
		}
		return kept, nil
	})
	return subset, err
}

// narrow takes out of kept the samples that do not meet a condition. A pair is
// one row, which is dropped if either side is.
func (f Filter) narrow(ctx context.Context, e *catalog.Entry, c condition, kept *dataset.Selection) error {
	named, err := c.names(ctx, e)
	if err != nil {
		return err
	}
	namedByPartner := named
	if c.drops || f.bothSides {
		partner, err := e.Partner(ctx)
		if partner != nil {
			namedByPartner, err = c.names(ctx, partner)
		}
		if err != nil {
			return err
		}
	}
	for i, own := range named.Bitmap() {
		switch other := namedByPartner.Bitmap()[i]; {
		case c.drops:
			kept.Bitmap()[i] &^= own | other
		case c.bound:
			kept.Bitmap()[i] &= own & other
		default:
			kept.Bitmap()[i] &= own | other
		}
	}
	return nil
}

// Tag is equal for equal subsets of one version of a dataset.
func (s Subset) Tag() string { return s.tag }

// Len returns the number of samples kept.
func (s Subset) Len() int64 {
	if s.Selection == nil {
		return s.Data.Len()
	}
	return s.Selection.Len()
}

// At returns the dataset's number of the subset's ith sample.
func (s Subset) At(i int64) int64 {
	if s.Selection == nil {
		return i
	}
	return s.Selection.At(i)
}

// Batch returns the samples of one step of a seeded shuffle, and the epoch that the step is in.
func (s Subset) Batch(seed uint64, step, size int64) (samples []int64, epoch int64) {
	samples, epoch = dataset.Batch(s.Len(), seed, step, size)
	for i, rank := range samples {
		samples[i] = s.At(rank)
	}
	return samples, epoch
}
