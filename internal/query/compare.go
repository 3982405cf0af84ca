package query

import (
	"context"
	"fmt"

	"laltweb/internal/analysis/compare"
	"laltweb/internal/analysis/duplicates"
	"laltweb/internal/catalog"
	"laltweb/internal/dataset"
)

// waitToCompare waits for both datasets, checks that their ids mean the same, and returns the other's data.
func waitToCompare(ctx context.Context, e, other *catalog.Entry) (d *dataset.Dataset, err error) {
	for _, entry := range []*catalog.Entry{e, other} {
		if d, err = entry.Wait(ctx); err != nil {
			return nil, fmt.Errorf("%s: %w", entry.Name, err)
		}
	}
	return d, compare.CheckVocabularies(e.Tokenization, other.Tokenization)
}

func overlap(ctx context.Context, e, other *catalog.Entry) (*duplicates.Overlap, error) {
	theirs, err := waitToCompare(ctx, e, other)
	if err != nil {
		return nil, err
	}
	return compute(ctx, e, "overlap "+other.Tag(), func(ctx context.Context, d *dataset.Dataset, progress *dataset.Progress) (*duplicates.Overlap, error) {
		return duplicates.FindOverlap(ctx, resources(e), d, theirs, progress)
	})
}

// SharedSamples returns the samples that have an equal in another dataset, apart from BOS, EOS and padding at their ends.
func SharedSamples(ctx context.Context, e, other *catalog.Entry) (*dataset.Selection, error) {
	found, err := overlap(ctx, e, other)
	if err != nil {
		return nil, err
	}
	return found.Samples, nil
}

// Compare sets the dataset against another.
func Compare(ctx context.Context, e, other *catalog.Entry) (*compare.Comparison, error) {
	if _, err := waitToCompare(ctx, e, other); err != nil {
		return nil, err
	}
	return compute(ctx, e, "compare "+other.Tag(), func(ctx context.Context, _ *dataset.Dataset, _ *dataset.Progress) (*compare.Comparison, error) {
		var sides []compare.Side
		for _, entry := range []*catalog.Entry{e, other} {
			observed, err := observe(ctx, entry)
			if err != nil {
				return nil, err
			}
			sides = append(sides, compare.Side{Name: entry.Name, Data: observed.Data, Counts: observed.Counts, Stream: observed.IsStream()})
		}
		shared, err := overlap(ctx, e, other)
		if err != nil {
			return nil, err
		}
		return compare.New(sides[0], sides[1], shared)
	})
}

// pairs are a page of the samples that two datasets share.
type pairs []duplicates.Pair

func (p pairs) Size() int64 { return 16 * int64(len(p)) }

// SharedPairs returns the shared samples from one rank up to another, each with its first match in the other dataset.
func SharedPairs(ctx context.Context, e, other *catalog.Entry, from, to int64) ([]duplicates.Pair, error) {
	return compute(ctx, e, fmt.Sprintln("pairs", other.Tag(), from, to), func(ctx context.Context, _ *dataset.Dataset, _ *dataset.Progress) (pairs, error) {
		shared, err := overlap(ctx, e, other)
		if err != nil {
			return nil, err
		}
		return shared.Pairs(ctx, from, to)
	})
}
