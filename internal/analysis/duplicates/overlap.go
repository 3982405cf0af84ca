package duplicates

import (
	"context"
	"slices"

	"laltweb/internal/analysis"
	"laltweb/internal/dataset"
	"laltweb/internal/pool"
	"laltweb/internal/vocab"
)

// An Overlap is the samples of one dataset that occur in another, apart from
// BOS, EOS and padding at their ends. A packed row counts if any of its examples does.
type Overlap struct {
	Samples *dataset.Selection

	source
	own, other                 *dataset.Dataset
	ownExamples, otherExamples *dataset.Dataset
	examples                   *dataset.Selection
	firsts                     firstPairs
}

// Size returns the bytes of memory that the overlap holds.
func (o *Overlap) Size() int64 { return o.Samples.Size() + o.examples.Size() }

// FindOverlap matches the samples of own with those of other.
func FindOverlap(ctx context.Context, resources analysis.Resources, own, other *dataset.Dataset, progress *dataset.Progress) (*Overlap, error) {
	o := &Overlap{
		source: source{Resources: resources, frame: frameOf(own.Tokenization, other.Tokenization)},
		own:    own, other: other, ownExamples: own.Unpacked(), otherExamples: other.Unpacked(),
	}
	n := o.ownExamples.Len()
	o.examples = dataset.NewSelection(n)
	firsts, incomplete := make([]firstPairs, pool.Workers()), make([][]hash, pool.Workers())
	m := &match{source: o.source, own: o.ownExamples, other: o.otherExamples}
	m.progress = progress
	m.found = func(worker int, equal set) {
		split, _ := slices.BinarySearch(equal.samples, n)
		if split == len(equal.samples) {
			return
		}
		for _, sample := range equal.samples[:split] {
			if o.examples.Add(sample); firsts[worker].wants(sample) {
				firsts[worker].add(Pair{sample, equal.samples[split] - n})
			}
		}
		if equal.omitted > 0 {
			incomplete[worker] = append(incomplete[worker], equal.hash)
		}
	}
	if err := m.run(ctx); err != nil {
		return nil, err
	}
	if err := o.eachWith(ctx, o.ownExamples, slices.Concat(incomplete...), func(sample int64, _ hash) { o.examples.Add(sample) }); err != nil {
		return nil, err
	}
	o.firsts, o.Samples = mergePairs(firsts), analysis.RowsHolding(own, o.ownExamples, o.examples)
	return o, nil
}

// Pairs returns the shared samples from one rank up to another, each with its first match.
func (o *Overlap) Pairs(ctx context.Context, from, to int64) ([]Pair, error) {
	pairs, examples := make([]Pair, to-from), make([]int64, to-from)
	for i := range pairs {
		pairs[i].Sample = o.Samples.At(from + int64(i))
		examples[i], _ = analysis.FirstInRow(o.own, o.ownExamples, o.examples, pairs[i].Sample)
	}
	matches, err := o.firstMatches(ctx, o.ownExamples, examples, o.otherExamples, o.firsts)
	if err != nil {
		return nil, err
	}
	for i, match := range matches {
		pairs[i].Other, _ = o.other.RowOfExample(o.otherExamples, match)
	}
	return pairs, nil
}

// frameOf returns the special ids of both datasets, since only one may have a tokenizer.
func frameOf(a, b dataset.Tokenization) []int32 {
	frame := []int32{}
	for _, id := range slices.Concat([]int64{a.BOS, a.Pad, b.BOS, b.Pad}, analysis.EOSIDs(a), analysis.EOSIDs(b)) {
		if id != vocab.None {
			frame = append(frame, dataset.Surrogate32(id))
		}
	}
	slices.Sort(frame)
	return slices.Compact(frame)
}
