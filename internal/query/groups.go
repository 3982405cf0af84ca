package query

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"laltweb/internal/analysis/measure"
	"laltweb/internal/budget"
	"laltweb/internal/catalog"
	"laltweb/internal/dataset"
)

// Groups are a subset's totals by the value of a column or a measure.
type Groups struct {
	List []*measure.Group
	// Skipped are the codes of the checks that could not run, and so are in no group's findings.
	Skipped []string
}

// groupBytes is about the memory of a group whose value is a long text.
const groupBytes = 512

// Size returns about the bytes of memory that the groups hold.
func (g Groups) Size() int64 { return groupBytes * int64(len(g.List)) }

// Groups adds up the kept samples by a column or a measure, the largest group first, or by shard in file order.
func (s Subset) Groups(ctx context.Context, by string) (Groups, error) {
	e := s.entry
	return compute(ctx, e, fmt.Sprintf("groups %s %q %s", s.tag, by, FindingsTag(e)), func(ctx context.Context, d *dataset.Dataset, _ *dataset.Progress) (groups Groups, err error) {
		series, mostGroups := measure.ByShard(d), int64(len(d.Shards))
		if by != series.Name {
			mostGroups = min(s.Len(), measure.MaxGroups)
			if series, err = loadSeries(ctx, e, by); err != nil {
				return groups, fmt.Errorf("by takes shard, a column or a measure: %w", err)
			}
		}
		trained, err := loadSeries(ctx, e, "trained")
		if err != nil {
			return groups, err
		}
		findings, skipped, err := samplesByFinding(ctx, e)
		if err != nil {
			return groups, err
		}
		release, err := budget.Analyses.Reserve(ctx, mostGroups*groupBytes)
		if err != nil {
			return groups, err
		}
		defer release()
		list, err := series.Groups(ctx, s.Selection, trained, findings)
		if err != nil {
			return groups, asInvalid(err)
		}
		if by != "shard" {
			slices.SortStableFunc(list, func(a, b *measure.Group) int { return cmp.Compare(b.Samples, a.Samples) })
		}
		return Groups{list, skipped}, nil
	})
}

// samplesByFinding returns the samples that each finding names, and the codes of the checks that could not run.
func samplesByFinding(ctx context.Context, e *catalog.Entry) (findings measure.Findings, skipped []string, err error) {
	report, err := Findings(ctx, e)
	if err != nil {
		return nil, nil, err
	}
	findings, skipped = measure.Findings{}, []string{}
	for _, finding := range report.Findings {
		if findings[finding.Code], err = FindingSamples(ctx, e, finding.Code); err != nil {
			return nil, nil, err
		}
	}
	for _, check := range report.Skipped {
		skipped = append(skipped, check.Code)
	}
	return findings, skipped, nil
}
