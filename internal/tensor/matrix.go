package tensor

import (
	"io"
	"unsafe"
)

const (
	// alignment is the width of an AVX2 register, in bytes.
	alignment = 32
	// lanes is the multiple to which rows are padded.
	lanes = 8
	// writeBytes is about the size of each write, which stays in the processor's cache.
	writeBytes = 128 << 10
)

// A Matrix is a view of memory that starts on a 32-byte boundary, with each
// row padded to a multiple of 8 elements. The zero Matrix is empty.
type Matrix[T Number] struct {
	data       []T
	rows, cols int // As stored, before any transposition.
	stride     int
	transposed bool
}

// NewMatrix returns a matrix of zeros.
func NewMatrix[T Number](rows, cols int) Matrix[T] {
	stride := (cols + lanes - 1) / lanes * lanes
	var element T
	size := int(unsafe.Sizeof(element))
	data := make([]T, rows*stride+alignment/size)
	skip := int(-uintptr(unsafe.Pointer(&data[0]))%alignment) / size
	return Matrix[T]{data: data[skip:][:rows*stride], rows: rows, cols: cols, stride: stride}
}

// Rows returns the number of rows.
func (m Matrix[T]) Rows() int {
	if m.transposed {
		return m.cols
	}
	return m.rows
}

// Cols returns the number of columns, without the padding.
func (m Matrix[T]) Cols() int { return m.Transposed().Rows() }

// Transposed returns a view of the same memory with the axes swapped.
func (m Matrix[T]) Transposed() Matrix[T] {
	m.transposed = !m.transposed
	return m
}

// Row returns row i without its padding. It shares the matrix's memory, except
// in a transposed view, whose rows are not contiguous and so are copied.
func (m Matrix[T]) Row(i int) []T {
	if m.transposed {
		row := make([]T, m.rows)
		m.copyRows(row, i, 1)
		return row
	}
	return m.data[i*m.stride:][:m.cols:m.cols]
}

// WriteTo writes the elements in row-major order, without the padding.
func (m Matrix[T]) WriteTo(w io.Writer) (written int64, err error) {
	rows, cols := m.Rows(), m.Cols()
	if rows == 0 || cols == 0 {
		return 0, nil
	}
	if !m.transposed && m.stride == cols {
		n, err := w.Write(Bytes(m.data))
		return int64(n), err
	}
	band := min(rows, max(lanes, writeBytes/len(Bytes(m.data[:cols]))))
	buffer := make([]T, band*cols)
	for first := 0; first < rows && err == nil; first += band {
		count := min(band, rows-first)
		m.copyRows(buffer, first, count)
		var n int
		n, err = w.Write(Bytes(buffer[:count*cols]))
		written += int64(n)
	}
	return written, err
}

func (m Matrix[T]) copyRows(dst []T, first, count int) {
	if m.transposed {
		transpose(dst, m.rows, m.data[min(first, len(m.data)):], m.stride, m.rows, count)
		return
	}
	for i := range count {
		copy(dst[i*m.cols:], m.Row(first+i))
	}
}

// transpose copies a matrix of rows by cols so that its columns become dst's
// rows. It takes a few rows at a time, to use whole cache lines on both sides.
func transpose[T Number](dst []T, dstStride int, src []T, srcStride, rows, cols int) {
	r := 0
	for ; r+4 <= rows; r += 4 {
		row := func(i int) []T { return src[(r+i)*srcStride:][:cols] }
		r0, r1, r2, r3 := row(0), row(1), row(2), row(3)
		for c := range cols {
			out := dst[c*dstStride+r:][:4]
			out[0], out[1], out[2], out[3] = r0[c], r1[c], r2[c], r3[c]
		}
	}
	for ; r < rows; r++ {
		for c, v := range src[r*srcStride:][:cols] {
			dst[c*dstStride+r] = v
		}
	}
}
