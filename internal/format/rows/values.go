package rows

import (
	"iter"

	"laltweb/internal/dataset"
	"laltweb/internal/tensor"
)

// valuesAtOnce is worth a round trip to a bucket.
const valuesAtOnce = 256 << 10

// readValues fills dst from a column, starting at one of its values.
func readValues[T tensor.Number](dst []T, column dataset.Column, from int64) error {
	if len(dst) == 0 {
		return nil
	}
	size := column.DType.Size()
	stored := borrow(len(dst) * size)
	defer giveBack(stored)
	if err := column.Source.ReadFull(*stored, column.Offset+from*int64(size)); err != nil {
		return err
	}
	tensor.Convert(dst, column.DType, *stored)
	return nil
}

// A valueReader reads through a list's values in order. It remembers a failure, and yields nothing after it.
type valueReader struct {
	column dataset.Column
	// total is the number of values in the list.
	total int64
	// buffer holds the values from start on.
	start  int64
	buffer []int64
	err    error
}

func (x *indexer) newValueReader(list int) valueReader {
	return valueReader{column: x.values[list], total: x.Lists[list].Lengths.Tokens()}
}

// append appends n values.
func (r *valueReader) append(dst []int64, from, n int64) []int64 {
	for _, value := range r.values(from, from+n) {
		dst = append(dst, value)
	}
	return dst
}

// values yields the values from one up to another, with their places among them.
func (r *valueReader) values(from, to int64) iter.Seq2[int64, int64] {
	return func(yield func(place, value int64) bool) {
		for at := from; at < to && r.fill(at); {
			for _, value := range r.buffer[at-r.start : min(to-r.start, int64(len(r.buffer)))] {
				if !yield(at-from, value) {
					return
				}
				at++
			}
		}
	}
}

// fill makes the buffer hold a value.
func (r *valueReader) fill(at int64) bool {
	if r.err == nil && (at < r.start || at >= r.start+int64(len(r.buffer))) {
		r.start, r.buffer = at, tensor.Resize(r.buffer, int(min(valuesAtOnce, r.total-at)))
		r.err = readValues(r.buffer, r.column, at)
	}
	return r.err == nil
}
