package measure

import (
	"context"

	"laltweb/internal/dataset"
)

// A Stretch is a run of consecutive samples, and one bin of a dataset's map.
type Stretch struct {
	First int64 `json:"first_sample"`
	Totals
	// Means has each measure's mean over the samples that have a value, or nil if none has.
	Means map[string]*float64 `json:"means"`
	// Divergence is Jensen and Shannon's between the stretch's token counts and the
	// whole dataset's, from 0 to 1 bit. It is nil if the stretch has no tokens.
	Divergence *float64 `json:"divergence"`
}

func (s *Stretch) samples() dataset.Run { return dataset.Run{First: s.First, End: s.First + s.Samples} }

// A Map cuts a dataset into stretches, in order.
type Map []Stretch

// NewMap returns at most bins stretches of about equally many samples, with their totals.
func NewMap(d *dataset.Dataset, bins int64, findings Findings) Map {
	m := make(Map, min(bins, d.Len()))
	for i := range m {
		first, end := int64(i)*d.Len()/int64(len(m)), int64(i+1)*d.Len()/int64(len(m))
		start, _ := d.Span(first)
		lastStart, lastLength := d.Span(end - 1)
		totals := Totals{Samples: end - first, Tokens: lastStart + lastLength - start, Findings: map[string]int64{}}
		m[i] = Stretch{First: first, Totals: totals, Means: map[string]*float64{}}
		findings.eachIn(m[i].samples(), func(code string, _ int64) { totals.Findings[code]++ })
	}
	return m
}

// AddMeans gives each stretch the mean of a series.
func (m Map) AddMeans(ctx context.Context, s *Series) error {
	sums, counts := make([]float64, len(m)), make([]int64, len(m))
	bin := 0
	err := s.each(ctx, func(r run) error {
		for sample, number := range r.among(nil) {
			if sample == m[bin].samples().End {
				bin++
			}
			if finite(number) {
				sums[bin] += number
				counts[bin]++
			}
		}
		return nil
	})
	for i := range m {
		if m[i].Means[s.Name] = nil; counts[i] > 0 {
			m[i].Means[s.Name] = new(sums[i] / float64(counts[i]))
		}
	}
	return err
}
