package dataset

import (
	"context"
	"iter"
	"math/bits"
	"slices"
	"sync"
	"sync/atomic"
)

// rankStride is the number of words between the counts that a Selection keeps.
const rankStride = 16

// A Selection is a subset of a dataset's samples, at one bit each. Finish
// marking before the first Len or At, which builds the rank table once.
type Selection struct {
	words Bitmap
	once  sync.Once
	// ends counts the members up to the end of each stride.
	ends []int64
}

// NewSelection returns an empty subset of n samples.
func NewSelection(n int64) *Selection { return &Selection{words: NewBitmap(n)} }

// Add marks a sample. Goroutines may mark at the same time.
func (s *Selection) Add(sample int64) { atomic.OrUint64(&s.words[sample/64], 1<<(sample%64)) }

// Remove unmarks the members of another subset of the same samples.
func (s *Selection) Remove(other *Selection) {
	for i, word := range other.words {
		s.words[i] &^= word
	}
}

// Has reports whether a sample is marked.
func (s *Selection) Has(sample int64) bool { return s.words.Has(sample) }

// Size returns the bytes of memory that the selection holds.
func (s *Selection) Size() int64 { return 8 * int64(len(s.words)+len(s.words)/rankStride) }

// Len returns the number of members.
func (s *Selection) Len() int64 { return before(s.ranks(), len(s.ranks())) }

// At returns the member that has rank others before it.
func (s *Selection) At(rank int64) int64 {
	stride := firstAbove(s.ranks(), rank)
	rank -= before(s.ends, stride)
	for i := stride * rankStride; ; i++ {
		word := s.words[i]
		if count := int64(bits.OnesCount64(word)); rank >= count {
			rank -= count
			continue
		}
		for range rank {
			word &= word - 1
		}
		return int64(i)*64 + int64(bits.TrailingZeros64(word))
	}
}

// All yields the members in order.
func (s *Selection) All() iter.Seq[int64] { return s.words.From(0) }

// Bitmap returns the members' bits, which may be changed until the selection is fixed.
func (s *Selection) Bitmap() Bitmap { return s.words }

func (s *Selection) ranks() []int64 {
	s.once.Do(func() {
		var total int64
		for stride := range slices.Chunk(s.words, rankStride) {
			total += stride.Count()
			s.ends = append(s.ends, total)
		}
	})
	return s.ends
}

// Select returns the samples whose length is in a range, out of among, or out
// of all if that is nil.
func (d *Dataset) Select(ctx context.Context, lengths Range, among *Selection, progress *Progress) (*Selection, error) {
	selected := NewSelection(d.Len())
	width := uint64(lengths.Hi - lengths.Lo)
	return selected, d.eachBounds(ctx, progress, func(first int64, bounds []int64) {
		for w := first / 64; len(bounds) > 1; w++ {
			n := min(64, len(bounds)-1)
			var word uint64
			for i := range n {
				_, outside := bits.Sub64(width, uint64(bounds[i+1]-bounds[i]-lengths.Lo), 0)
				word |= (outside ^ 1) << (i % 64)
			}
			if among != nil {
				word &= among.words[w]
			}
			selected.words[w], bounds = word, bounds[n:]
		}
	})
}
