package parquet

import (
	"errors"
	"fmt"
	"iter"
	"math"
	"math/bits"

	"laltweb/internal/format/columnar"
)

var errBadLevels = errors.New("its levels are corrupt")

// A levelReader yields levels as stretches of equal ones.
type levelReader struct {
	data  []byte
	width uint
	run   run
	// used counts the levels of run that have been yielded.
	used int64

	level uint32
	// count is what is left of the stretch in hand.
	count int64
}

// fill moves on to the next stretch if the one in hand is used up.
func (r *levelReader) fill() bool {
	if r.count > 0 {
		return true
	}
	if r.width == 0 { // A kind of level that is always 0 is not stored.
		r.count = math.MaxInt64
		return true
	}
	if r.used == r.run.count {
		var size int
		if r.run, size = parseRun(r.data, r.width); size == 0 {
			return false
		}
		r.data, r.used = r.data[size:], 0
	}
	if r.level, r.count = r.run.value, r.run.count; r.run.packed != nil {
		r.level, r.count = r.unpack(r.used), 1
		for r.used+r.count < r.run.count && r.unpack(r.used+r.count) == r.level {
			r.count++
		}
	}
	r.used += r.count
	return true
}

// unpack returns a packed level, which is at most 8 bits wide.
func (r *levelReader) unpack(i int64) uint32 {
	bit := uint64(i) * uint64(r.width)
	word := uint32(r.run.packed[bit>>3])
	if bit&7+uint64(r.width) > 8 {
		word |= uint32(r.run.packed[bit>>3+1]) << 8
	}
	return word >> (bit & 7) & (1<<r.width - 1)
}

// widthOf returns the bits that levels up to highest take.
func widthOf(highest uint32) uint { return uint(bits.Len32(highest)) }

// A stretch is so many entries that have the same levels. A count of 0 says that the levels are corrupt.
type stretch struct {
	repetition, definition uint32
	count                  int64
}

// stretches yields a page's count entries.
func (l *leaf) stretches(repetitions, definitions []byte, count int64) iter.Seq[stretch] {
	return func(yield func(stretch) bool) {
		repetition := levelReader{data: repetitions, width: widthOf(l.depth)}
		definition := levelReader{data: definitions, width: widthOf(l.present)}
		for count > 0 {
			if !repetition.fill() || !definition.fill() || repetition.level > l.depth || definition.level > l.present {
				yield(stretch{})
				return
			}
			n := min(count, repetition.count, definition.count)
			count, repetition.count, definition.count = count-n, repetition.count-n, definition.count-n
			if !yield(stretch{repetition.level, definition.level, n}) {
				return
			}
		}
	}
}

// addRows extends Lengths by a page's levels, and returns the number of its
// values. With a [columnar.UnusableError], Lengths has the rows before that one.
func (x *listIndexer) addRows(repetitions, definitions []byte, levels int64) (values int64, err error) {
	var intact int
	for s := range x.stretches(repetitions, definitions, levels) {
		n := s.count
		isElement, row := s.definition >= x.inList, len(x.Lengths)
		var unusable error
		switch {
		case n == 0:
			return 0, errBadLevels
		case s.repetition == 0 && n > x.rows-int64(row):
			return 0, fmt.Errorf("it takes the column past the %d rows that the footer counts", x.rows)
		case s.repetition == 0:
			x.startRows(n, isElement)
		case s.repetition < x.depth && row > 0:
			row, unusable = row-1, columnar.ErrSeveralLists
			x.inRow = true
		case !isElement || !x.inRow:
			return 0, errBadLevels
		default:
			row--
			x.Lengths[row] += n
		}
		switch {
		case s.definition == x.present:
			values += n
		case isElement:
			unusable = columnar.ErrNullValue
		case s.definition+1 < x.inList:
			x.NullRows = true
		}
		if unusable != nil && err == nil {
			intact, err = row, unusable
		}
	}
	if err != nil {
		x.Lengths = x.Lengths[:intact]
	}
	return values, err
}

func (x *listIndexer) startRows(n int64, withElement bool) {
	var length int64
	if x.inRow = withElement; withElement {
		length = 1
	}
	for range n {
		x.Lengths = append(x.Lengths, length)
	}
}
