package nparray

import (
	"laltweb/internal/storage"
)

// columnsAtOnce bounds the ranges of one request to the file.
const columnsAtOnce = 16 << 10

// transposed presents a matrix that is stored by columns as if it were stored by rows.
type transposed struct{ *matrix }

// fileOffset returns where the element at an offset in row order is stored.
func (t transposed) fileOffset(offset int64) int64 {
	width := int64(t.DType.Size())
	row, column := offset/width/t.columns, offset/width%t.columns
	return t.DataOffset + (column*t.rows+row)*width
}

// ReadFull reads one run from each column that dst touches. Elements of dst
// that are a row apart are neighbours in the file.
func (t transposed) ReadFull(dst []byte, offset int64) error {
	width, size := int64(t.DType.Size()), int64(len(dst))
	rowSize := t.columns * width
	stored := make([]byte, size)
	for from, end := int64(0), min(rowSize, size); from < end; from += columnsAtOnce * width {
		var runs []storage.Range
		for at := from; at < min(from+columnsAtOnce*width, end); at += width {
			runSize := (size - at + rowSize - 1) / rowSize * width
			runs = append(runs, storage.Range{Offset: t.fileOffset(offset + at), Dst: stored[:runSize]})
			stored = stored[runSize:]
		}
		if err := t.source.Gather(runs); err != nil {
			return err
		}
		for i, run := range runs {
			for at, rest := from+int64(i)*width, run.Dst; len(rest) > 0; at, rest = at+rowSize, rest[width:] {
				copy(dst[at:], rest[:width])
			}
		}
	}
	return nil
}

func (t transposed) Gather(ranges []storage.Range) error {
	for _, r := range ranges {
		if err := t.ReadFull(r.Dst, r.Offset); err != nil {
			return err
		}
	}
	return nil
}
