package search

import (
	"bytes"
	"slices"

	"laltweb/internal/dataset"
	"laltweb/internal/vocab"
)

// A firstOrdinary follows a sample through its fragments to its first ordinary
// token, which is where a tokenizer puts its dummy space.
type firstOrdinary struct {
	// position is in the sample, and -1 until the token is found.
	position int64
}

func (f *firstOrdinary) seek(v *vocab.Vocabulary, b *dataset.Block, sample int) {
	if b.Offset == 0 || f.position < 0 {
		f.position = int64(slices.IndexFunc(b.Sample(sample), func(id int32) bool { return v.Kind(int64(id)).Ordinary() }))
		if f.position >= 0 {
			f.position += b.Offset
		}
	}
}

// withoutDummySpace returns what a token adds to the text as its sample's first ordinary token.
func withoutDummySpace(v *vocab.Vocabulary, id int64) []byte {
	if !v.DummySpace() {
		return v.Bytes(id)
	}
	return bytes.TrimPrefix(v.Bytes(id), []byte{' '})
}

// tokenBytes returns what a token adds to its sample's text.
func tokenBytes(v *vocab.Vocabulary, id int64, isFirstOrdinary bool) []byte {
	if isFirstOrdinary {
		return withoutDummySpace(v, id)
	}
	return v.Bytes(id)
}
