package analysis

import (
	"iter"
	"math/bits"
	"slices"

	"github.com/klauspost/compress/snappy"

	"laltweb/internal/tensor"
)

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
