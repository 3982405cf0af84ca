package columnar

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"

	"laltweb/internal/budget"
	"laltweb/internal/storage/storagetest"
)

// snappyInFragments compresses as the C++ library does, starting afresh every 64 KB.
func snappyInFragments(data []byte) []byte {
	block := binary.AppendUvarint(nil, uint64(len(data)))
	for fragment := range slices.Chunk(data, 64<<10) {
		encoded := snappy.Encode(nil, fragment)
		_, prefix := binary.Uvarint(encoded)
		block = append(block, encoded[prefix:]...)
	}
	return block
}

func TestLargePagesYieldAnyStretch(t *testing.T) {
	budget.Set(largePageSize) // So that a page which must be decoded whole has two windows.
	t.Cleanup(func() { budget.Set(4 << 30) })
	random := rand.New(rand.NewPCG(7, 8))
	const skip = 5
	want := compressible(random, largePageSize+slabSize/2)
	encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest))
	var frame bytes.Buffer
	framer, block := lz4.NewWriter(&frame), make([]byte, lz4.CompressBlockBound(len(want)))
	_, _ = framer.Write(want)
	_ = framer.Close()
	n, _ := lz4.CompressBlock(want, block, nil)

	for _, c := range []struct {
		codec   Codec
		stored  []byte
		inSlabs bool
	}{
		{Uncompressed, want, true},
		{Snappy, snappyInFragments(want), true},
		{Snappy, snappy.Encode(nil, want), false},
		{Zstd, encoder.EncodeAll(want, nil), true},
		{LZ4Frame, frame.Bytes(), true},
		{LZ4Block, block[:n], false},
	} {
		open := func(stored []byte) *LargePage {
			page := Page{Codec: c.codec, Offset: 1, Stored: int64(len(stored)), Size: int64(len(want)), Skip: skip}
			return newLargePage(storagetest.Memory(t, map[string][]byte{"f": append([]byte{0}, stored...)}).File("f"), page)
		}
		page := open(c.stored)
		for _, offset := range []int{len(want) - skip - 2*slabSize, 0, slabSize - 9, 3 << 20, 1 << 20} {
			got := make([]byte, 2*slabSize)
			if err := page.Read(got, int64(offset)); err != nil || !bytes.HasPrefix(want[skip+offset:], got) {
				t.Fatalf("%v: the bytes at %d are wrong (%v)", c.codec, offset, err)
			}
		}
		// The second half is not needed for a row in the first.
		cut := open(c.stored[:len(c.stored)*3/4])
		if err := cut.Read(make([]byte, 100), 1<<20); (err == nil) != c.inSlabs {
			t.Errorf("%v, the start of a cut page: %v", c.codec, err)
		}
		if err := cut.Read(make([]byte, 100), cut.Len()-100); err == nil {
			t.Errorf("%v: the end of a cut page reads", c.codec)
		}
	}
}
