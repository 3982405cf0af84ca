package dataset

import (
	"iter"
	"math/bits"
)

// A Bitmap has a bit for each of a run of samples. A nil Bitmap is all zeros.
type Bitmap []uint64

// NewBitmap returns n bits, none of them set.
func NewBitmap(n int64) Bitmap { return make(Bitmap, (n+63)/64) }

// Set sets bit i.
func (b Bitmap) Set(i int64) { b[i>>6] |= 1 << (i & 63) }

// SetWord sets bit i+k for each bit k that is set in word.
func (b Bitmap) SetWord(i int64, word uint64) {
	b[i>>6] |= word << (i & 63)
	if rest := word >> (64 - i&63); rest != 0 {
		b[i>>6+1] |= rest
	}
}

// Has reports whether bit i is set.
func (b Bitmap) Has(i int64) bool { return b != nil && b[i>>6]>>(i&63)&1 != 0 }

// Bit returns bit i of a bitmap that is not nil, for loops in which a branch would be mispredicted.
func (b Bitmap) Bit(i int64) int64 { return int64(b[i>>6] >> (i & 63) & 1) }

// Count returns the number of bits that are set.
func (b Bitmap) Count() (n int64) {
	for _, word := range b {
		n += int64(bits.OnesCount64(word))
	}
	return n
}

// From yields the samples that are set, given the number of the first.
func (b Bitmap) From(first int64) iter.Seq[int64] {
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
