package rows

import (
	"sync"

	"laltweb/internal/dataset"
	"laltweb/internal/storage"
	"laltweb/internal/tensor"
)

// A derived source makes its values from those of other columns. It fills the
// ranges, and reads the others through fetch, which suits either a scan or a look-up.
type derived func(ranges []storage.Range, fetch fetcher) error

// A fetcher fills ranges of a column. Their offsets count from its first value, and it may change them.
type fetcher func(column dataset.Column, ranges []storage.Range) error

func (d derived) Gather(ranges []storage.Range) error { return d(ranges, fetchScattered) }

func (d derived) ReadFull(dst []byte, offset int64) error {
	return d([]storage.Range{{Offset: offset, Dst: dst}}, fetchInOrder)
}

func fetchScattered(column dataset.Column, ranges []storage.Range) error {
	for i := range ranges {
		ranges[i].Offset += column.Offset
	}
	return column.Source.Gather(ranges)
}

// fetchInOrder fills ranges that are in order and close together, with one read.
func fetchInOrder(column dataset.Column, ranges []storage.Range) error {
	if len(ranges) == 0 {
		return nil
	}
	first, last := ranges[0], ranges[len(ranges)-1]
	if len(ranges) == 1 {
		return column.Source.ReadFull(first.Dst, column.Offset+first.Offset)
	}
	all := borrow(int(last.Offset-first.Offset) + len(last.Dst))
	defer giveBack(all)
	err := column.Source.ReadFull(*all, column.Offset+first.Offset)
	for _, r := range ranges {
		copy(r.Dst, (*all)[r.Offset-first.Offset:])
	}
	return err
}

var buffers = sync.Pool{New: func() any { return new([]byte) }}

func borrow(size int) *[]byte {
	buffer := buffers.Get().(*[]byte)
	*buffer = tensor.Resize(*buffer, size)
	return buffer
}

func giveBack(buffer *[]byte) { buffers.Put(buffer) }

// fetchMatching reads a column at the same positions as some ranges, whose own values
// are size bytes wide. It calls use with each range and the column's bytes for it.
func fetchMatching(column dataset.Column, ranges []storage.Range, size int, fetch fetcher, use func(dst, stored []byte)) error {
	storedSize, total := column.DType.Size(), 0
	for _, r := range ranges {
		total += len(r.Dst) / size * storedSize
	}
	buffer := borrow(total)
	defer giveBack(buffer)
	stored, rest := make([]storage.Range, len(ranges)), *buffer
	for i, r := range ranges {
		n := len(r.Dst) / size * storedSize
		stored[i], rest = storage.Range{Offset: r.Offset / int64(size) * int64(storedSize), Dst: rest[:n:n]}, rest[n:]
	}
	if err := fetch(column, stored); err != nil {
		return err
	}
	for i, r := range ranges {
		use(r.Dst, stored[i].Dst)
	}
	return nil
}

// mapped returns a column whose values convert makes from another's.
func mapped(column dataset.Column, dtype tensor.DType, convert func(dst, stored []byte)) dataset.Column {
	return dataset.Column{DType: dtype, Source: derived(func(ranges []storage.Range, fetch fetcher) error {
		return fetchMatching(column, ranges, dtype.Size(), fetch, convert)
	})}
}

// widened returns a column as int64.
func widened(column dataset.Column) dataset.Column {
	if column.DType == tensor.Int64 {
		return column
	}
	return mapped(column, tensor.Int64, func(dst, stored []byte) { tensor.Convert(tensor.Cast[int64](dst), column.DType, stored) })
}
