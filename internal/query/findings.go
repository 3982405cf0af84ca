package query

import (
	"context"
	"fmt"

	"github.com/zeebo/xxh3"

	"laltweb/internal/analysis/checks"
	"laltweb/internal/analysis/duplicates"
	"laltweb/internal/catalog"
	"laltweb/internal/dataset"
	"laltweb/internal/export"
	"laltweb/internal/tensor"
)

// FindingsTag identifies what shapes the findings besides the dataset itself:
// the splits that it is checked against. Its benchmarks are part of its own revision.
func FindingsTag(e *catalog.Entry) (tag string) {
	for _, split := range e.HeldOut() {
		tag += fmt.Sprintf("%q %s ", split.Name, split.Revision)
	}
	return tag
}

func evidence(ctx context.Context, e *catalog.Entry) (*checks.Evidence, error) {
	observed, err := observe(ctx, e)
	return &checks.Evidence{
		Observations: observed, Embedding: e.Embedding, Tokenizers: e.Tokenizers, Leaks: leakJudge(e),
		Duplicates: func(ctx context.Context) (*duplicates.Duplicates, error) { return exactDuplicates(ctx, e) },
	}, err
}

// exactDuplicates returns the groups of equal examples, and those that repeat an earlier one.
func exactDuplicates(ctx context.Context, e *catalog.Entry) (*duplicates.Duplicates, error) {
	return compute(ctx, e, "exact duplicates", func(ctx context.Context, d *dataset.Dataset, progress *dataset.Progress) (*duplicates.Duplicates, error) {
		// The checks' pass leaves the hashes in the cache, so one pass serves both.
		if e.Catalog().Cache() != nil {
			if _, err := observe(ctx, e); err != nil {
				return nil, err
			}
		}
		return duplicates.Find(ctx, resources(e), d, progress)
	})
}

// Findings returns what is wrong with the dataset.
func Findings(ctx context.Context, e *catalog.Entry) (*checks.Report, error) {
	return analyze(ctx, e, findingsKey(e), func(ctx context.Context, d *dataset.Dataset, _ *dataset.Progress) (*checks.Report, error) {
		e.MarkChecked()
		prepareFit(ctx, e, d)
		found, err := evidence(ctx, e)
		if err != nil {
			return nil, err
		}
		report, err := found.Judge(ctx, e.Accepted)
		if err == nil {
			e.KeepReport(report)
		}
		return report, err
	})
}

func findingsKey(e *catalog.Entry) string { return "findings " + FindingsTag(e) }

// Index caches each shard's counts, marks and hashes. Matching the hashes takes
// all of the dataset's shards, so a share of them leaves that to whoever asks.
func Index(ctx context.Context, e *catalog.Entry, isWhole bool) error {
	e.MarkChecked()
	_, err := observe(ctx, e)
	if err == nil && isWhole {
		_, err = exactDuplicates(ctx, e)
	}
	if err == nil && isWhole {
		err = cacheLeaks(ctx, e)
	}
	if err == nil && isWhole {
		err = cacheFit(ctx, e)
	}
	return err
}

// A heldFinding is a finding that can name all its samples, for which it holds on to its evidence.
type heldFinding struct {
	checks.Finding
	// assumed is what its check took on a guess.
	assumed []string
	size    int64
}

func (f *heldFinding) Size() int64 { return f.size }

// findingOf runs one check, given one of [checks.Codes]. Where it finds nothing, the finding is empty.
func findingOf(ctx context.Context, e *catalog.Entry, code string) (*heldFinding, error) {
	return compute(ctx, e, findingsKey(e)+code, func(ctx context.Context, d *dataset.Dataset, _ *dataset.Progress) (*heldFinding, error) {
		found, err := evidence(ctx, e)
		if err != nil {
			return nil, err
		}
		f, err := found.Finding(ctx, code)
		if f == nil {
			return &heldFinding{assumed: found.Guesses()}, err
		}
		return &heldFinding{*f, found.Guesses(), found.Size() + d.Len()/8}, nil
	})
}

// FindingSamples returns the samples that a finding names. There are none if
// the check found nothing, or is about files.
func FindingSamples(ctx context.Context, e *catalog.Entry, code string) (*dataset.Selection, error) {
	return compute(ctx, e, findingsKey(e)+code+" samples", func(ctx context.Context, d *dataset.Dataset, progress *dataset.Progress) (*dataset.Selection, error) {
		f, err := findingOf(ctx, e, code)
		if err != nil {
			return nil, err
		} else if f.Select == nil {
			return dataset.NewSelection(d.Len()), nil
		}
		return f.Select(ctx, progress)
	})
}

// places are where a finding is in each of some samples.
type places []checks.Place

func (p places) Size() int64 { return 96 * int64(len(p)) }

// FindingPlaces returns the first place of a finding in each of some samples that it names.
func FindingPlaces(ctx context.Context, e *catalog.Entry, code string, samples []int64) ([]checks.Place, error) {
	key := fmt.Sprintf("%s%s places %x", findingsKey(e), code, xxh3.Hash128(tensor.Bytes(samples)).Bytes())
	return compute(ctx, e, key, func(ctx context.Context, _ *dataset.Dataset, _ *dataset.Progress) (places, error) {
		f, err := findingOf(ctx, e, code)
		if err != nil {
			return nil, err
		}
		return f.Places(ctx, samples)
	})
}

// FindingTokens returns the ids that a finding is about. There are none unless it is about ids.
func FindingTokens(ctx context.Context, e *catalog.Entry, code string) ([]int64, error) {
	f, err := findingOf(ctx, e, code)
	if err != nil {
		return nil, err
	}
	return f.TokenIDs, nil
}

// placeMembers returns a finding's place as members of a sample's JSON.
func placeMembers(place checks.Place) []export.Member {
	member := func(name string, value *int64) export.Member {
		return export.Member{Name: name, JSON: mustMarshal(value)}
	}
	members := []export.Member{member("position", place.Position), member("end", place.End)}
	if place.Original != nil {
		members = append(members, member("original", place.Original))
	}
	return members
}
