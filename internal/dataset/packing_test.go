package dataset

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestPackingAgreesWithPlacingEachSample(t *testing.T) {
	ctx := t.Context()
	rapid.Check(t, func(t *rapid.T) {
		seqLen := rapid.Int64Range(1, 40).Draw(t, "seqLen")
		lengths := rapid.SliceOfN(rapid.OneOf(rapid.Int64Range(0, 100), rapid.Int64Range(3, 9)), 0, 200).Draw(t, "lengths")
		var builder IndexBuilder
		for _, length := range lengths {
			builder.Add(length)
		}
		got, err := New([]*Shard{{Layout: &Layout{Index: builder.Finish()}}}, Tokenization{}).Pack(ctx, seqLen, nil)
		if want := packNaively(lengths, seqLen); err != nil || got != want {
			t.Fatalf("got %+v (%v), want %+v", got, err, want)
		}
	})
}

func packNaively(lengths []int64, seqLen int64) (p Packings) {
	var position int64
	var pieces []int64
	for _, length := range lengths {
		p.Truncate.Rows++
		p.Truncate.PadTokens += max(seqLen-length, 0)
		if length > seqLen {
			p.Truncate.TokensLost += length - seqLen
			p.Truncate.SamplesCut++
			p.BestFit.SamplesCut++
		}
		if length > 0 && position/seqLen != (position+length-1)/seqLen {
			p.Concatenate.SamplesCut++
		}
		position += length
		for ; length > 0; length -= seqLen {
			pieces = append(pieces, min(length, seqLen))
		}
	}
	for ; position > 0; position -= seqLen {
		p.Concatenate.Rows++
	}
	p.Concatenate.PadTokens = -position

	var rooms []int64
	slices.Sort(pieces)
	for _, piece := range slices.Backward(pieces) {
		slices.Sort(rooms)
		if tightest, _ := slices.BinarySearch(rooms, piece); tightest < len(rooms) {
			rooms[tightest] -= piece
		} else {
			rooms = append(rooms, seqLen-piece)
		}
	}
	for _, room := range rooms {
		p.BestFit.Rows++
		p.BestFit.PadTokens += room
	}
	return p
}
