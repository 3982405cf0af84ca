package streaming

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"laltweb/internal/tensor"
)

// A header is what comes before an array's values in its cell.
type header uint8

const (
	noHeader header = iota
	// mdsShape is a byte of 4*rank + w, and then each axis in 2^w bytes.
	mdsShape
	// mdsTypeAndShape has a byte for the type before that.
	mdsTypeAndShape
	// numpyHeader and torchHeader are u32s: the type, the rank and each axis.
	// litdata has written torchHeader in both byte orders.
	numpyHeader
	torchHeader
)

const maxRank = 32

// The libraries' numbers for the types.
var (
	mdsTypes = map[uint64]tensor.DType{
		8: tensor.Uint8, 9: tensor.Int8, 16: tensor.Uint16, 17: tensor.Int16, 18: tensor.Float16,
		32: tensor.Uint32, 33: tensor.Int32, 34: tensor.Float32, 64: tensor.Uint64, 65: tensor.Int64, 66: tensor.Float64,
	}
	numpyTypes = map[uint64]tensor.DType{
		0: tensor.Int8, 1: tensor.Int16, 2: tensor.Int32, 3: tensor.Int64, 4: tensor.Uint8, 5: tensor.Uint16, 6: tensor.Uint32,
		7: tensor.Uint64, 8: tensor.Float16, 9: tensor.Float32, 10: tensor.Float64, 13: tensor.Bool,
	}
	torchTypes = map[uint64]tensor.DType{
		0: tensor.Float32, 1: tensor.Float32, 2: tensor.Float64, 3: tensor.Float64, 8: tensor.Float16, 9: tensor.Float16,
		11: tensor.Uint8, 12: tensor.Int8, 13: tensor.Int16, 14: tensor.Int16, 15: tensor.Int32, 16: tensor.Int32,
		17: tensor.Int64, 18: tensor.Int64, 19: tensor.Bool, 20: tensor.Uint16,
	}
)

// An array is what one cell holds.
type array struct {
	dtype tensor.DType
	// start is the size of the header.
	start, length int64
	// shape leaves out axes of length 1. axes counts those too.
	shape []int64
	axes  int
}

var errArrayHeader = errors.New("its array has a header that is cut or corrupt")

// readArray parses a cell of an array column. It reuses the memory of shape.
func (c *column) readArray(data []byte, shape []int64) (a array, err error) {
	a = array{dtype: c.DType, shape: append(shape[:0], c.Shape...)}
	if c.Header != noHeader {
		if err := a.readHeader(c.Header, data); err != nil {
			return a, err
		}
	}
	size, width := int64(len(data))-a.start, int64(a.dtype.Size())
	if a.length = size / width; c.Header == noHeader && c.Shape == nil {
		a.shape = append(a.shape, a.length)
	}
	if needed, err := tensor.ByteSize(a.dtype, a.shape); err != nil || needed != size {
		return a, fmt.Errorf("its %d bytes are not %s values in the shape %v", size, a.dtype, a.shape)
	}
	a.axes, a.shape = len(a.shape), slices.DeleteFunc(a.shape, func(axis int64) bool { return axis == 1 })
	return a, nil
}

// checkedArray is readArray for a column whose type and rank the first row has settled.
func (c *column) checkedArray(data []byte, shape []int64) (array, error) {
	a, err := c.readArray(data, shape)
	if err == nil && (a.dtype != c.DType || len(a.shape) > max(c.Rank, 1)) {
		err = fmt.Errorf("it holds %s in the shape %v, unlike the first row's %s", a.dtype, a.shape, c.field().Type)
	}
	return a, err
}

func (a *array) readHeader(h header, data []byte) error {
	cut, swapped := false, false
	next := func(width int64) uint64 {
		var word [8]byte
		if a.start += width; a.start > int64(len(data)) {
			cut = true
			return 0
		}
		if copy(word[:], data[a.start-width:a.start]); swapped {
			slices.Reverse(word[:width])
		}
		return binary.LittleEndian.Uint64(word[:])
	}
	var rank uint64
	width := int64(4)
	switch h {
	case mdsTypeAndShape:
		a.dtype = mdsTypes[next(1)]
		fallthrough
	case mdsShape:
		packed := next(1)
		rank, width = packed/4, 1<<(packed%4)
	case numpyHeader:
		a.dtype, rank = numpyTypes[next(4)], next(4)
	case torchHeader:
		swapped = len(data) >= 8 && data[3]|data[7] != 0 // Both numbers are small.
		a.dtype, rank = torchTypes[next(4)], next(4)
	}
	for i := uint64(0); i < rank && i < maxRank; i++ {
		a.shape = append(a.shape, int64(next(width)))
	}
	if cut || a.dtype == 0 || rank > maxRank {
		return errArrayHeader
	}
	return nil
}
