package query

import (
	"context"

	"laltweb/internal/dataset"
)

// A Removal is what one condition of a filter takes out of what those before it kept.
type Removal struct {
	Filter  string `json:"filter"`
	Samples int64  `json:"n_samples"`
	Tokens  int64  `json:"n_tokens"`
}

// Removals returns what each condition removed. They add up to all that the subset lacks.
func (s Subset) Removals(ctx context.Context) ([]Removal, error) {
	return compute(ctx, s.entry, "removals "+s.tag, func(ctx context.Context, d *dataset.Dataset, _ *dataset.Progress) ([]Removal, error) {
		removals, kept := []Removal{}, dataset.SelectAll(d.Len())
		samples, tokens := d.Len(), d.Tokens()
		for _, c := range s.filter.conditions {
			if err := s.filter.narrow(ctx, s.entry, c, kept); err != nil {
				return nil, err
			}
			tokensLeft, err := d.TokensOf(ctx, kept)
			if err != nil {
				return nil, err
			}
			samplesLeft := kept.Bitmap().Count()
			removals = append(removals, Removal{c.label, samples - samplesLeft, tokens - tokensLeft})
			samples, tokens = samplesLeft, tokensLeft
		}
		return removals, nil
	})
}
