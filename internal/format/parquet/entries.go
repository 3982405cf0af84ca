package parquet

import (
	"bytes"
	"fmt"
	"iter"
	"slices"

	"laltweb/internal/format/columnar"
)

// maxEntries bounds those of the rows that are read together, and so of one row.
const maxEntries = columnar.MaxPageSize / 8

// entries are the levels of a leaf in some rows, and those of its values that are not null.
type entries struct {
	repetitions, definitions []uint8
	// Either numbers has the values, back to back, or texts has them.
	numbers []byte
	texts   [][]byte
}

// append adds a page's entries from one place in it up to another.
func (e *entries) append(page *decodedPage, l *leaf, from, to entryPlace) (err error) {
	if len(e.definitions)+int(to.entry-from.entry) > maxEntries {
		return fmt.Errorf("a row has over %d values, which is the limit", maxEntries)
	}
	if e.repetitions, err = appendLevels(e.repetitions, page.repetitions, from, to); err != nil {
		return err
	}
	if e.definitions, err = appendLevels(e.definitions, page.definitions, from, to); err != nil {
		return err
	}
	switch n, size, have := int(to.value-from.value), l.stored.Size(), len(e.numbers); {
	case n == 0:
	case l.stored == 0:
		e.texts = slices.Grow(e.texts, n)[:len(e.texts)+n]
		return page.texts.read(e.texts[len(e.texts)-n:], int64(from.value))
	default:
		e.numbers = slices.Grow(e.numbers, n*size)[:have+n*size]
		return page.numbers.Read(e.numbers[have:], int64(from.value)*int64(size))
	}
	return nil
}

// everyLevel is the dictionary in which each level stands for itself.
var everyLevel = func() (levels [2 * maxNesting]uint8) {
	for i := range levels {
		levels[i] = uint8(i)
	}
	return levels
}()

// appendLevels unpacks levels to a byte each. Without runs they are all 0.
func appendLevels(dst []uint8, runs *hybrid, from, to entryPlace) ([]uint8, error) {
	have, n := len(dst), int(to.entry-from.entry)
	if dst = slices.Grow(dst, n)[:have+n]; runs == nil || n == 0 {
		clear(dst[have:])
		return dst, nil
	}
	return dst, lookUp(runs, dst[have:], everyLevel[:], int64(from.entry))
}

// count returns the number of values.
func (e *entries) count(l *leaf) int {
	if l.stored == 0 {
		return len(e.texts)
	}
	return len(e.numbers) / l.stored.Size()
}

// isStart reports whether entry i starts an element of a node that has the slot.
func (e *entries) isStart(i int, slot levels) bool {
	return e.repetitions[i] <= slot.repetition && e.definitions[i] >= slot.definition
}

// starts yields the entries for which isStart holds.
func (e *entries) starts(slot levels) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := 0; i < len(e.repetitions); i++ {
			if slot.repetition == 0 && e.repetitions[i] != 0 {
				skip := bytes.IndexByte(e.repetitions[i:], 0)
				if i += skip; skip < 0 {
					return
				}
			}
			if e.isStart(i, slot) && !yield(i) {
				return
			}
		}
	}
}
