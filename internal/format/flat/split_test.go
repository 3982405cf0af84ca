package flat

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"laltweb/internal/dataset/datasettest"
	_ "laltweb/internal/fixedseed"
	"laltweb/internal/tensor"
)

func naiveLengths(tokens []int64, s splitter) (lengths []int64) {
	var length int64
	for _, id := range tokens {
		if !s.leads {
			length++
		}
		if id == s.separator && length > 0 {
			lengths, length = append(lengths, length), 0
		}
		if s.leads {
			length++
		}
	}
	if length > 0 && !s.dropTail {
		lengths = append(lengths, length)
	}
	return lengths
}

func TestSplitMatchesNaive(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		// The filling's bytes spell the separator across two 16-bit tokens.
		const separator, filling = 5, 5 << 8
		dtype := rapid.SampledFrom([]tensor.DType{tensor.Uint8, tensor.Int16, tensor.Uint16, tensor.Uint32, tensor.Int64}).Draw(rt, "dtype")
		block := localBlock / dtype.Size()
		tokens := []int64{}
		for _, gap := range rapid.SliceOfN(rapid.OneOf(rapid.IntRange(0, 40), rapid.IntRange(block-2, block+1)), 1, 5).Draw(rt, "gaps") {
			tokens = append(append(tokens, slices.Repeat([]int64{filling}, gap)...), separator)
		}
		tokens = tokens[:len(tokens)-1]
		s := splitter{
			column:    column{Column: datasettest.Column(t, dtype, [][]int64{tokens}), tokens: int64(len(tokens))},
			separator: separator, leads: rapid.Bool().Draw(rt, "leads"), dropTail: rapid.Bool().Draw(rt, "dropTail"),
		}
		stretch := max(1, s.tokens/rapid.Int64Range(1, 30).Draw(rt, "stretches"))
		index, err := s.split(t.Context(), stretch, func(int64) {})
		if err != nil {
			rt.Fatal(err)
		}
		var got []int64
		for i := range index.Len() {
			_, length := index.Span(i)
			got = append(got, length)
		}
		if want := naiveLengths(tokens, s); !slices.Equal(got, want) {
			rt.Fatalf("lengths are %v, want %v", got, want)
		}
	})
}
