package parquet

import (
	"errors"
	"fmt"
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

// unpack returns a packed level. Those of a list take 1 or 2 bits, so none spans two bytes.
func (r *levelReader) unpack(i int64) uint32 {
	bit := uint64(i) * uint64(r.width)
	return uint32(r.run.packed[bit>>3]>>(bit&7)) & (1<<r.width - 1)
}

// addRows extends Lengths by a page's levels, and returns the number of its
// values. With [columnar.ErrNullValue], Lengths has the rows before that one.
func (w *walker) addRows(repetitions, definitions []byte, levels int64) (values int64, err error) {
	repetition := levelReader{data: repetitions, width: 1}
	definition := levelReader{data: definitions, width: uint(bits.Len32(w.present))}
	intact := -1
	for levels != 0 {
		if levels < 0 || !repetition.fill() || !definition.fill() || repetition.level > 1 || definition.level > w.present {
			return 0, errBadLevels
		}
		n := min(levels, repetition.count, definition.count)
		levels, repetition.count, definition.count = levels-n, repetition.count-n, definition.count-n

		isElement, row := definition.level >= w.inList, len(w.Lengths)
		switch {
		case repetition.level == 1 && (!isElement || !w.inRow):
			return 0, errBadLevels
		case repetition.level == 1:
			row--
			w.Lengths[row] += n
		case n > w.rows-int64(row):
			return 0, fmt.Errorf("it takes the column past the %d rows that the footer counts", w.rows)
		default:
			w.startRows(n, isElement)
		}
		switch {
		case definition.level == w.present:
			values += n
		case isElement && intact < 0:
			intact = row
		case definition.level+1 < w.inList:
			w.NullRows = true
		}
	}
	if intact >= 0 {
		w.Lengths, err = w.Lengths[:intact], columnar.ErrNullValue
	}
	return values, err
}

func (w *walker) startRows(n int64, withElement bool) {
	var length int64
	if w.inRow = withElement; withElement {
		length = 1
	}
	for range n {
		w.Lengths = append(w.Lengths, length)
	}
}
