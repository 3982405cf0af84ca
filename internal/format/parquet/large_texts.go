package parquet

import (
	"bytes"
	"cmp"
	"slices"

	"laltweb/internal/format/columnar"
)

// largeTexts is a large page of plain texts, read a segment at a time. Writers end
// a page after 1,024 rows at the earliest, which for long documents is 100 MB or more.
type largeTexts struct {
	*segments
	width int
}

func newLargeTexts(data *columnar.LargePage, width int, count int64) *largeTexts {
	measure := func(data []byte) (int64, int) {
		_, size := plainText(data, width)
		return 1, size
	}
	return &largeTexts{newSegments(data, count, 0, measure), width}
}

// Size implements [texts]. The segments count for themselves.
func (x *largeTexts) Size() int { return 0 }

func (x *largeTexts) decode(data []byte, count int64) (heldTexts, error) {
	values, err := plainTexts(data, x.width, count)
	return heldTexts{values, cap(data)}, err
}

func (x *largeTexts) read(dst [][]byte, next int64) error {
	for len(dst) > 0 {
		segment, first, _, err := loadSegment(x.segments, next, x.decode)
		if err != nil {
			return err
		}
		n := copy(dst, segment.values[next-first:])
		dst, next = dst[n:], next+int64(n)
	}
	return nil
}

// lookUp goes through the page once, in order, since most codecs cannot go back.
// It copies the values, or a few of them could keep all the segments in memory.
func (x *largeTexts) lookUp(dst [][]byte, indices *hybrid, from int64) error {
	type use struct{ index, place int64 }
	uses := make([]use, 0, len(dst))
	for index := range indices.values(from, int64(len(dst))) {
		if int64(index) >= x.count {
			return errBeyondDictionary(x.count)
		}
		uses = append(uses, use{int64(index), int64(len(uses))})
	}
	slices.SortFunc(uses, func(a, b use) int { return cmp.Compare(a.index, b.index) })
	var segment heldTexts
	var first, end int64
	for i, u := range uses {
		if i > 0 && u.index == uses[i-1].index {
			dst[u.place] = dst[uses[i-1].place]
			continue
		}
		if u.index >= end {
			var err error
			if segment, first, end, err = loadSegment(x.segments, u.index, x.decode); err != nil {
				return err
			}
		}
		dst[u.place] = bytes.Clone(segment.values[u.index-first])
	}
	return nil
}
