package checks

import (
	"context"
	"slices"

	"laltweb/internal/dataset"
	"laltweb/internal/scan"
)

// holders reads the data for the judged samples that hold an id that matches, and
// returns a finding about them, or nil if there are none.
func (e *Evidence) holders(ctx context.Context, matches func(id int64) bool, progress *dataset.Progress) (*Finding, error) {
	samples := dataset.NewSelection(e.Data.Len())
	places, err := e.findIDs(ctx, scan.Parts(e.Data), matches, samples, progress)
	if len(places) == 0 || err != nil {
		return nil, err
	}
	f := findingOf(samples)
	f.Examples, f.Locate = slices.Clone(places[:min(len(places), maxExamples)]), e.locateIDs(matches)
	return f, nil
}

// locateIDs returns a [Finding.Locate] for the first id that matches.
func (e *Evidence) locateIDs(matches func(id int64) bool) func(context.Context, []int64) ([]Example, error) {
	return func(ctx context.Context, samples []int64) ([]Example, error) {
		parts := make([]scan.Part, len(samples))
		for i, sample := range samples {
			parts[i] = scan.PartOf(e.Data, sample, sample+1)
		}
		return e.findIDs(ctx, parts, matches, nil, nil)
	}
}

// findIDs returns the first places in each part where an id matches. It adds all such samples to a selection, unless that is nil.
func (e *Evidence) findIDs(ctx context.Context, parts []scan.Part, matches func(int64) bool, all *dataset.Selection, progress *dataset.Progress) ([]Example, error) {
	visit := func(task *scan.Task) (firsts examples, err error) {
		unjudged := unjudgedIn(task.Part.Part)
		err = task.Blocks(func(b *dataset.Block) error {
			for i := range b.Len() {
				sample, place := task.Base+b.First+int64(i), int(b.Starts[i])
				for place < int(b.Ends[i]) && !matches(b.Exact(place)) {
					place++
				}
				if place == int(b.Ends[i]) || unjudged.Has(b.First+int64(i)-task.First) {
					continue
				}
				if all != nil {
					all.Add(sample)
				}
				if position := (window{Block: b}).position(i, place); len(firsts) < maxExamples {
					firsts.add(Example{Sample: sample, Position: position, End: position + 1, IDs: []int64{b.Exact(place)}})
				}
			}
			return nil
		})
		return firsts, err
	}
	options := scan.Options{Progress: progress, BlockTokens: e.Resources.BlockTokens}
	found, err := scan.Collect(ctx, parts, options, func() scan.Visitor[examples] { return visit })
	return slices.Concat(found...), err
}

// usedIDs returns the ids of the data that match, smallest first.
func (e *Evidence) usedIDs(matches func(id int64) bool) (ids []int64) {
	for _, token := range e.Counts.Used {
		if matches(token.ID) {
			ids = append(ids, token.ID)
		}
	}
	return ids
}
