package analysis

import (
	"cmp"
	"iter"
	"slices"

	"laltweb/internal/dataset"
)

// maxExamples is the number of places that a finding or a comparison shows.
const maxExamples = 10

// noPosition is the position of a fault that is not at one token.
const noPosition = -1

// An Example is one place where a fault occurs.
type Example struct {
	Sample, Position int64
	// IDs are the tokens at fault, if any are.
	IDs []int64
}

// examples are the first place in each of the first samples, in order.
type examples []Example

// wants reports whether a place in the sample could be among the first.
func (list examples) wants(sample int64) bool {
	return len(list) < maxExamples || sample <= list[maxExamples-1].Sample
}

// add takes places in any order.
func (list *examples) add(places ...Example) {
	*list = append(*list, places...)
	slices.SortFunc(*list, func(a, b Example) int {
		return cmp.Or(cmp.Compare(a.Sample, b.Sample), cmp.Compare(a.Position, b.Position), len(a.IDs)-len(b.IDs))
	})
	*list = slices.CompactFunc(*list, func(a, b Example) bool { return a.Sample == b.Sample })
	*list = (*list)[:min(len(*list), maxExamples)]
}

// extend appends a later shard's examples, given the number of its first sample.
func (list *examples) extend(later examples, first int64) {
	for _, example := range later[:min(len(later), maxExamples-len(*list))] {
		example.Sample += first
		*list = append(*list, example)
	}
}

// firstOf returns the first of some samples, as examples.
func firstOf(samples iter.Seq[int64]) (list examples) {
	for sample := range samples {
		list = append(list, Example{Sample: sample, Position: noPosition})
		if len(list) == maxExamples {
			break
		}
	}
	return list
}

func exampleAt(b *dataset.Block, i, place, n int, exact func(int) int64) Example {
	ids := make([]int64, n)
	for k := range ids {
		ids[k] = exact(place + k)
	}
	return Example{Sample: b.First + int64(i), Position: b.Offset + int64(place) - int64(b.Starts[i]), IDs: ids}
}
