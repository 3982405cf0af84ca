package checks

import (
	"context"
	"fmt"

	"laltweb/internal/analysis"
	"laltweb/internal/analysis/counts"
	"laltweb/internal/analysis/duplicates"
	"laltweb/internal/analysis/fit"
	"laltweb/internal/dataset"
	"laltweb/internal/scan"
)

// Observations are what one pass tells of a dataset. They do not change.
type Observations struct {
	Data      *dataset.Dataset
	Resources analysis.Resources
	Counts    *counts.Counts

	checks []Check
	// examples is Data's unpacked view, and shards has a summary for each of its shards.
	examples *dataset.Dataset
	shards   []summary
	// drawing is the text for wrong_tokenizer, as far as the pass came by it.
	drawing *fit.Drawing
}

// A summary is what the pass learns of a shard, or of a part of one. Samples have their numbers in the shard.
type summary struct {
	// Marks and Figures lack those that are empty or 0.
	Marks   map[mark]marked
	Figures map[figure]int64
	// Roles is empty for rows cut from one stream, which are counted together.
	Roles roleCounts
	// Tally is dropped once it has been merged into the dataset's.
	Tally *counts.Tally
}

// merge adds the summary of the shard's next part.
func (s *summary) merge(next summary) {
	for name, more := range next.Marks {
		m := s.Marks[name]
		m.Count, m.Parts = m.Count+more.Count, append(m.Parts, more.Parts...)
		m.Examples.add(more.Examples...)
		s.Marks[name] = m
	}
	for name, n := range next.Figures {
		s.Figures[name] += n
	}
	s.Roles.merge(&next.Roles)
	s.Tally.Merge(next.Tally)
}

// Size returns the bytes of memory that the observations hold.
func (o *Observations) Size() int64 {
	const perShard, perMark = 1024, 1024
	size := o.Counts.Size() + o.drawing.Size()
	for i := range o.shards {
		size += perShard
		for _, m := range o.shards[i].Marks {
			size += perMark
			for _, part := range m.Parts {
				size += int64(len(part.Bits))
			}
		}
	}
	return size
}

// tokenizationKey says all that the pass depends on besides the shard.
func tokenizationKey(t dataset.Tokenization) string {
	var tokenizer string
	if t.Vocabulary != nil {
		tokenizer = t.Vocabulary.Identity()
	}
	return fmt.Sprintln(t.BOS, t.EOS, t.Pad, t.VocabSize, tokenizer, t.Chat.Key())
}

func summaryStore(resources analysis.Resources, t dataset.Tokenization) scan.Store[summary] {
	return scan.Store[summary]{Cache: resources.Cache, Key: "checks " + tokenizationKey(t)}
}

// IsCached reports whether the cache has what [Observe] would learn of d's first samples.
func IsCached(resources analysis.Resources, d *dataset.Dataset) bool {
	if d.Len() == 0 {
		return false
	}
	first, _ := d.ShardOf(0)
	_, ok := summaryStore(resources, d.Tokenization).GetShard(d.Shards[first].Unpacked())
	return ok
}

// Observe counts the tokens and marks the samples. It reads only the shards that
// the cache lacks, and leaves in the cache all that later analyses need of them.
func Observe(ctx context.Context, resources analysis.Resources, d *dataset.Dataset, progress *dataset.Progress) (*Observations, error) {
	o := &Observations{
		Data: d, Resources: resources, checks: All(),
		examples: d.Unpacked(), shards: make([]summary, len(d.Shards)), drawing: fit.FirstDrawing(d),
	}
	var tally counts.Tally
	err := scan.Analysis[summary]{
		Options: o.scanOptions(progress), Store: summaryStore(resources, d.Tokenization),
		Merge: (*summary).merge,
		NewVisitor: func() scan.Visitor[summary] {
			p, hashes := newPass(d.Tokenization, o.checks), duplicates.NewRecorder(resources.Cache)
			return func(task *scan.Task) (summary, error) {
				found, err := p.read(task, func(b *dataset.Block) {
					hashes.Visit(b)
					o.drawing.ReadEarly(task, b)
				})
				if err != nil {
					return found, err
				}
				hashes.Save(task.Part.Part)
				if rows := d.Shards[task.ShardIndex]; rows.Samples().Tokens() > task.Shard.Samples().Tokens() {
					err = recountWithPadding(task, rows, p.counter)
				}
				found.Tally = p.counter.Drain()
				return found, err
			}
		},
	}.ByShard(ctx, o.examples, func(shard int, found summary) {
		tally.Merge(found.Tally)
		found.Tally = nil
		o.shards[shard] = found
	})
	if err != nil {
		return nil, err
	}
	o.Counts = counts.New(d, &tally, o.examples.Tokens()-o.total(maskedTokens))
	return o, nil
}

// recountWithPadding replaces the counts of a part's examples by those of the
// packed rows that begin in it, since padding is counted but lies in no example.
func recountWithPadding(task *scan.Task, rows *dataset.Shard, counter *counts.Counter) error {
	rowAfter := func(examples int64) int64 {
		switch examples {
		case 0:
			return 0
		case task.Shard.Samples().Len():
			return rows.Samples().Len()
		}
		row, _ := rows.RowOfExample(examples - 1)
		return row + 1
	}
	counter.Drain()
	return task.BlocksOf(dataset.Part{Shard: rows, Run: dataset.Run{First: rowAfter(task.First), End: rowAfter(task.End)}}, func(b *dataset.Block) error {
		counter.Count(b)
		return nil
	})
}

func (o *Observations) scanOptions(progress *dataset.Progress) scan.Options {
	options := scan.Options{Extras: dataset.Extras{Labels: true, Attention: true}, Progress: progress, BlockTokens: o.Resources.BlockTokens}
	if o.Data.Chat != nil {
		options.BlockTokens = analysis.WholeSampleBlocks(o.examples)
	}
	return options
}

// locate reads some samples again, and returns the first place in each that has the mark chosen for its shard.
func (e *Evidence) locate(ctx context.Context, samples []int64, choose func(shard int) mark) ([]Example, error) {
	var parts []scan.Part
	for _, sample := range samples {
		if first, end := analysis.ExamplesOfRow(e.Data, e.examples, sample); first < end {
			parts = append(parts, scan.PartOf(e.examples, first, end))
		}
	}
	found, err := scan.Collect(ctx, parts, e.scanOptions(nil), func() scan.Visitor[examples] {
		p := newPass(e.Data.Tokenization, e.checks)
		return func(task *scan.Task) (examples, error) {
			found, err := p.read(task, func(*dataset.Block) {})
			return found.Marks[choose(task.ShardIndex)].Examples, err
		}
	})
	var places []Example
	for i, list := range found {
		if len(list) > 0 {
			list[0].Sample += parts[i].Base
			places = append(places, e.inRow(list[0]))
		}
	}
	return places, err
}
