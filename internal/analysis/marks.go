package analysis

import (
	"cmp"
	"iter"
	"math/bits"
	"slices"

	"github.com/klauspost/compress/snappy"

	"laltweb/internal/tensor"
)

// A mark is something that the scan notes of a sample. Checks choose among the
// marks once they see the whole dataset.
type mark int

const (
	outOfRange mark = iota
	repeatedRun
	doubleBOS
	spellsSeparator // spells one that is not also HTML
	spellsHTML      // spells <s> or </s>
	spellsEither
	empty
	padded
	allMasked
	eosUntrained
	lacksBOS
	lacksEOS
	lacksEither
	lacksBoth
	markCount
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
		if list = append(list, Example{Sample: sample, Position: noPosition}); len(list) == maxExamples {
			break
		}
	}
	return list
}

// A bitmap has a bit for each of a run of samples. A nil bitmap is all zeros.
type bitmap []uint64

func newBitmap(samples int64) bitmap { return make(bitmap, (samples+63)/64) }

func (b bitmap) set(i int64) { b[i>>6] |= 1 << (i & 63) }

func (b bitmap) has(i int64) bool { return b != nil && b[i>>6]>>(i&63)&1 != 0 }

func (b bitmap) count() (n int64) {
	for _, word := range b {
		n += int64(bits.OnesCount64(word))
	}
	return n
}

// from yields the samples that are set, given the number of the first.
func (b bitmap) from(first int64) iter.Seq[int64] {
	return func(yield func(int64) bool) {
		for i, word := range b {
			for ; word != 0; word &= word - 1 {
				if !yield(first + int64(64*i+bits.TrailingZeros64(word))) {
					return
				}
			}
		}
	}
}

// A packedBitmap takes little room when few of its samples, or nearly all, are set.
type packedBitmap struct {
	First int64
	Bits  []byte
}

func (b bitmap) pack(first int64) packedBitmap {
	return packedBitmap{first, slices.Clone(snappy.Encode(nil, tensor.Bytes(b)))}
}

func (p packedBitmap) samples() iter.Seq[int64] {
	data, _ := snappy.Decode(nil, p.Bits) // It comes from pack, or through the cache's checksum.
	return bitmap(tensor.Cast[uint64](data)).from(p.First)
}

// marked are the samples of a shard that have one mark.
type marked struct {
	Count    int64
	Examples examples
	Parts    []packedBitmap
}

func (m *marked) merge(other marked) {
	m.Count += other.Count
	m.Examples.add(other.Examples...)
	m.Parts = append(m.Parts, other.Parts...)
}
