package catalog

import (
	"context"
	"fmt"

	"laltweb/internal/analysis"
	"laltweb/internal/dataset"
)

// analyze waits for the dataset, and then does a job on it whose result is kept.
func analyze[T any](ctx context.Context, e *Entry, key string, work func(context.Context, *dataset.Dataset, *dataset.Progress) (T, error)) (result T, err error) {
	d, err := e.Wait(ctx)
	if err != nil {
		return result, err
	}
	return Job[T]{Key: key, Keep: true, Work: func(ctx context.Context, progress *dataset.Progress) (T, error) {
		return work(ctx, d, progress)
	}}.Do(ctx, e)
}

// Survey returns the token counts, and what the checks need of the scan.
func (e *Entry) Survey(ctx context.Context) (*analysis.Survey, error) {
	return analyze(ctx, e, "survey", e.catalog.analyzer.Survey)
}

// Duplicates returns the groups of equal samples, and the samples that repeat an earlier one.
func (e *Entry) Duplicates(ctx context.Context) (*analysis.Duplicates, error) {
	return analyze(ctx, e, "duplicates", func(ctx context.Context, d *dataset.Dataset, progress *dataset.Progress) (*analysis.Duplicates, error) {
		// The survey's scan leaves the hashes in the cache, so one scan serves both.
		if e.catalog.cache != nil {
			if _, err := e.Survey(ctx); err != nil {
				return nil, err
			}
		}
		return e.catalog.analyzer.Duplicates(ctx, d, progress)
	})
}

const findingsKey = "findings"

// Findings returns what is wrong with the dataset.
func (e *Entry) Findings(ctx context.Context) (*analysis.Report, error) {
	return analyze(ctx, e, findingsKey, func(ctx context.Context, d *dataset.Dataset, _ *dataset.Progress) (_ *analysis.Report, err error) {
		evidence := analysis.Evidence{Embedding: e.embedding}
		if evidence.Survey, err = e.Survey(ctx); err == nil && analysis.HoldsDocuments(d) {
			evidence.Duplicates, err = e.Duplicates(ctx)
		}
		if err != nil {
			return nil, err
		}
		return evidence.Findings(ctx)
	})
}

// KnownFindings returns the findings if they have been worked out. It starts nothing.
func (e *Entry) KnownFindings() (*analysis.Report, bool) {
	return Job[*analysis.Report]{Key: findingsKey}.Peek(e)
}

// FindingSamples returns the samples that a finding names, given one of [analysis.Codes].
func (e *Entry) FindingSamples(ctx context.Context, code string) (*dataset.Selection, error) {
	report, err := e.Findings(ctx)
	if err != nil {
		return nil, err
	}
	for _, skipped := range report.Skipped {
		if skipped.Code == code { // It must not pass for a check that found nothing.
			return nil, analysis.Unanswerable(fmt.Sprintf("cannot filter by %s, as that check was skipped: %s", code, skipped.Reason))
		}
	}
	return Job[*dataset.Selection]{
		Key: "finding " + code,
		Work: func(ctx context.Context, progress *dataset.Progress) (*dataset.Selection, error) {
			return report.Select(ctx, code, progress)
		},
	}.Do(ctx, e)
}

// Compare sets the dataset against another.
func (e *Entry) Compare(ctx context.Context, other *Entry) (*analysis.Comparison, error) {
	for _, entry := range []*Entry{e, other} {
		if _, err := entry.Wait(ctx); err != nil {
			return nil, fmt.Errorf("%s: %w", entry.Name, err)
		}
	}
	if err := analysis.Comparable(e.tokenization, other.tokenization); err != nil {
		return nil, err
	}
	return Job[*analysis.Comparison]{
		Key: "compare " + other.Tag(),
		Work: func(ctx context.Context, progress *dataset.Progress) (*analysis.Comparison, error) {
			ours, err := e.Survey(ctx)
			if err != nil {
				return nil, err
			}
			theirs, err := other.Survey(ctx)
			if err != nil {
				return nil, err
			}
			return e.catalog.analyzer.Compare(ctx, ours, theirs, progress)
		},
	}.Do(ctx, e)
}
