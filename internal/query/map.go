package query

import (
	"context"
	"fmt"

	"laltweb/internal/analysis/measure"
	"laltweb/internal/catalog"
	"laltweb/internal/dataset"
)

// A Map shows how a dataset changes along its length.
type Map struct {
	Bins measure.Map `json:"bins"`
	// Skipped are the codes of the checks that could not run, and so are in no stretch's findings.
	Skipped []string `json:"skipped"`
}

// Size returns about the bytes of memory that the map holds.
func (m Map) Size() int64 { return 1024 * int64(len(m.Bins)) }

// MapOf cuts the dataset into at most bins stretches, and describes each.
func MapOf(ctx context.Context, e *catalog.Entry, bins int64) (Map, error) {
	return compute(ctx, e, fmt.Sprintln("map", bins, FindingsTag(e)), func(ctx context.Context, d *dataset.Dataset, progress *dataset.Progress) (Map, error) {
		findings, skipped, err := samplesByFinding(ctx, e)
		if err != nil {
			return Map{}, err
		}
		m := Map{measure.NewMap(d, bins, findings), skipped}
		for _, name := range measure.Names() {
			series, err := loadSeries(ctx, e, name)
			if err == nil {
				err = m.Bins.AddMeans(ctx, series)
			}
			if err != nil && !lacks(err) {
				return m, err
			}
		}
		counts, err := completeCounts(ctx, e)
		if err == nil {
			err = m.Bins.AddDivergences(ctx, d, counts, progress)
		}
		if lacks(err) {
			return m, nil // The ids are too many to count, so no stretch has a divergence.
		}
		return m, err
	})
}
