package analysis

import (
	"context"
	"iter"

	"laltweb/internal/dataset"
)

// Evidence is what the checks judge.
type Evidence struct {
	*Survey
	// Duplicates may be nil unless [HoldsDocuments].
	Duplicates *Duplicates
	Embedding  Embedding
}

// findingAbout returns a finding about count samples, which it does not keep in memory.
func (e *Evidence) findingAbout(count int64, samples iter.Seq[int64]) *Finding {
	return &Finding{Count: count, selects: func(context.Context, *dataset.Progress) (*dataset.Selection, error) {
		selected := dataset.NewSelection(e.dataset.Len())
		for sample := range samples {
			selected.Add(sample)
		}
		return selected, nil
	}}
}

// marked returns a finding about the samples that have a mark, or nil if none has.
func (e *Evidence) marked(m mark) *Finding { return e.markedBy(func(*summary) mark { return m }) }

// markedBy is marked with a choice of mark for each shard.
func (e *Evidence) markedBy(choose func(*summary) mark) *Finding {
	in := func(shard int) *marked { return &e.shards[shard].Marks[choose(&e.shards[shard])] }
	var count int64
	var firsts examples
	for shard := range e.shards {
		count += in(shard).Count
		firsts.extend(in(shard).Examples, e.dataset.FirstSample(shard))
	}
	if count == 0 {
		return nil
	}
	finding := e.findingAbout(count, func(yield func(int64) bool) {
		for shard := range e.shards {
			for _, part := range in(shard).Parts {
				part.First += e.dataset.FirstSample(shard)
				for sample := range part.samples() {
					if !yield(sample) {
						return
					}
				}
			}
		}
	})
	finding.Examples = firsts
	return finding
}

// findingOf returns a finding about a selection, or nil if it is empty.
func findingOf(selection *dataset.Selection) *Finding {
	if selection.Len() == 0 {
		return nil
	}
	return &Finding{
		Count: selection.Len(), Examples: firstOf(selection.All()),
		selects: func(context.Context, *dataset.Progress) (*dataset.Selection, error) { return selection, nil },
	}
}

// unjudged yields the samples that are not text.
func (e *Evidence) unjudged() iter.Seq[int64] {
	return func(yield func(int64) bool) {
		for i, shard := range e.dataset.Shards {
			for _, run := range shard.Unjudged {
				for sample := run.First; sample < min(run.End, shard.Samples().Len()); sample++ {
					if !yield(e.dataset.FirstSample(i) + sample) {
						return
					}
				}
			}
		}
	}
}

// judged returns a selection less the samples that are not text.
func (e *Evidence) judged(selection *dataset.Selection) *dataset.Selection {
	var drop bitmap
	for sample := range e.unjudged() {
		if drop == nil {
			drop = newBitmap(e.dataset.Len())
		}
		drop.set(sample)
	}
	if drop == nil {
		return selection
	}
	kept := dataset.NewSelection(e.dataset.Len())
	for sample := range selection.All() {
		if !drop.has(sample) {
			kept.Add(sample)
		}
	}
	return kept
}
