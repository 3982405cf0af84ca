package query

import (
	"context"
	"slices"
	"strings"

	"laltweb/internal/analysis/checks"
	"laltweb/internal/dataset"
	"laltweb/internal/jobs"
	"laltweb/internal/order"
)

// runFindings are the samples that findings name in some of a run's sources.
type runFindings struct {
	// marks has, for each source, a bitmap or nil for each of [checks.Codes].
	marks   order.Marks
	skipped []SkippedCheck
}

// A SkippedCheck could not run on one of a run's sources, whose samples it therefore does not flag.
type SkippedCheck struct {
	Dataset string `json:"dataset"`
	Code    string `json:"code"`
	Reason  string `json:"reason"`
}

func (f *runFindings) Size() (bytes int64) {
	for _, bitmap := range slices.Concat(f.marks...) {
		bytes += 8 * int64(len(bitmap))
	}
	return bytes
}

// codesOf returns the findings that name a sample.
func (f *runFindings) codesOf(source int, sample int64) []string {
	codes := []string{}
	for i, bitmap := range f.marks[source] {
		if bitmap.Has(sample) {
			codes = append(codes, checks.Codes()[i])
		}
	}
	return codes
}

// findingsTag identifies what shapes the sources' findings besides the sources themselves.
func (r *Replay) findingsTag() string {
	var tag strings.Builder
	for _, e := range r.entries {
		tag.WriteString(FindingsTag(e))
	}
	return tag.String()
}

// findings waits for those of the sources that are wanted. Each dataset is scanned once, whatever asks.
func (r *Replay) findings(ctx context.Context, wanted func(source int) bool) (*runFindings, error) {
	all := &runFindings{marks: make(order.Marks, len(r.Sources)), skipped: []SkippedCheck{}}
	for source, e := range r.entries {
		if !wanted(source) {
			continue
		}
		own, err := jobs.Job[*runFindings]{Key: findingsKey(e) + " of " + e.Name, Work: func(ctx context.Context, _ *dataset.Progress) (*runFindings, error) {
			return r.findingsOf(ctx, source)
		}}.Do(ctx, r.version.Scope)
		if err != nil {
			return nil, err
		}
		all.marks[source], all.skipped = own.marks[0], append(all.skipped, own.skipped...)
	}
	return all, nil
}

func (r *Replay) findingsOf(ctx context.Context, source int) (*runFindings, error) {
	e, codes := r.entries[source], checks.Codes()
	report, err := Findings(ctx, e)
	if err != nil {
		return nil, err
	}
	own := &runFindings{marks: order.Marks{make([]dataset.Bitmap, len(codes))}}
	for _, skipped := range report.Skipped {
		if !skipped.Optional {
			own.skipped = append(own.skipped, SkippedCheck{e.Name, skipped.Code, skipped.Reason})
		}
	}
	for _, finding := range report.Findings {
		named, err := FindingSamples(ctx, e, finding.Code)
		if err != nil {
			return nil, err
		} else if named.Len() > 0 {
			own.marks[0][slices.Index(codes, finding.Code)] = named.Bitmap()
		}
	}
	return own, nil
}
