package lorenzo

import (
	"fmt"
	"sort"
)

// A Sequence is a read-only view of encoded values, safe for concurrent use.
// Like a slice, it panics on an index out of range.
type Sequence struct {
	data      []byte
	directory []byte // part of data
	count     int
}

// Len returns the number of values.
func (s *Sequence) Len() int { return s.count }

// Size returns the length of the serialized form, which is all that s holds.
func (s *Sequence) Size() int { return len(s.data) }

// Bytes returns the serialized form. The caller must not change it.
func (s *Sequence) Bytes() []byte { return s.data }

// At returns value i.
func (s *Sequence) At(i int) int64 {
	var v [1]int64
	s.Decode(v[:], i)
	return v[0]
}

// Pair returns values i and i+1.
func (s *Sequence) Pair(i int) (int64, int64) {
	var v [2]int64
	s.Decode(v[:], i)
	return v[0], v[1]
}

// Decode fills dst with the values that start at index from.
func (s *Sequence) Decode(dst []int64, from int) {
	s.checkRange(from, len(dst))
	var c cursor
	var partial [blockLen]int64
	for len(dst) > 0 {
		if len(c.widths) == 0 {
			c.seek(s, from/blockLen)
		}
		n := blockLen
		if skip := from % blockLen; skip == 0 && len(dst) >= blockLen {
			c.next((*[blockLen]int64)(dst))
		} else {
			c.next(&partial)
			n = copy(dst, partial[skip:])
		}
		dst, from = dst[n:], from+n
	}
}

// Search returns the index of the first value above v, or Len if there is
// none. The values must be non-decreasing.
func (s *Sequence) Search(v int64) int {
	next := sort.Search(len(s.directory)/entrySize, func(t int) bool { return s.entry(t).first() > v })
	if next == 0 {
		return 0
	}
	var tile [tileLen]int64
	start := (next - 1) * tileLen
	n := min(tileLen, s.count-start)
	s.Decode(tile[:n], start)
	return start + sort.Search(n, func(i int) bool { return tile[i] > v })
}

func (s *Sequence) checkRange(from, n int) {
	if from < 0 || n > s.count-from {
		panic(fmt.Sprintf("lorenzo: %d values at index %d are out of range with length %d", n, from, s.count))
	}
}

func (s *Sequence) entry(tile int) *entry { return (*entry)(s.directory[tile*entrySize:]) }
