package query

import (
	"context"
	"fmt"

	"laltweb/internal/analysis"
	"laltweb/internal/catalog"
	"laltweb/internal/dataset"
	"laltweb/internal/jobs"
)

const findingsKey = "findings"

// Findings returns what is wrong with the dataset.
func Findings(ctx context.Context, e *catalog.Entry) (*analysis.Report, error) {
	return analyze(ctx, e, findingsKey, func(ctx context.Context, d *dataset.Dataset, _ *dataset.Progress) (_ *analysis.Report, err error) {
		evidence := analysis.Evidence{Embedding: e.Embedding}
		if evidence.Survey, err = Survey(ctx, e); err == nil && analysis.HoldsDocuments(d) {
			evidence.Duplicates, err = Duplicates(ctx, e)
		}
		if err != nil {
			return nil, err
		}
		return evidence.Findings(ctx)
	})
}

// KnownFindings returns the findings if they have been worked out. It starts nothing.
func KnownFindings(e *catalog.Entry) (*analysis.Report, bool) {
	return jobs.Job[*analysis.Report]{Key: findingsKey}.Peek(e.Scope)
}

// FindingSamples returns the samples that a finding names, given one of [analysis.Codes].
func FindingSamples(ctx context.Context, e *catalog.Entry, code string) (*dataset.Selection, error) {
	report, err := Findings(ctx, e)
	if err != nil {
		return nil, err
	}
	for _, skipped := range report.Skipped {
		if skipped.Code == code { // It must not pass for a check that found nothing.
			return nil, analysis.Unanswerable(fmt.Sprintf("cannot filter by %s, as that check was skipped: %s", code, skipped.Reason))
		}
	}
	return jobs.Job[*dataset.Selection]{
		Key: "finding " + code,
		Work: func(ctx context.Context, progress *dataset.Progress) (*dataset.Selection, error) {
			return report.Select(ctx, code, progress)
		},
	}.Do(ctx, e.Scope)
}
