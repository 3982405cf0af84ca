package arrow

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"laltweb/internal/format/columnar"
	"laltweb/internal/pool"
)

var errCorruptArray = errors.New("its offsets, lengths or text are corrupt")

// An arrayReader reads some rows of some columns of one batch. arrow-go's own
// reader takes whole batches, and a batch may be the whole file.
//
// It remembers a failure, and gives empty buffers after one.
type arrayReader struct {
	*message
	records *records
	schema  *schema
	place   int
	cursor  *columnar.Cursor
	err     error
}

func (r *arrayReader) readColumns(fields []int, from, n int64) (arrays []arrow.Array, err error) {
	for _, number := range fields {
		field := r.schema.Field(number)
		column, err := r.readArray(field.Type, r.schema.starts[number], from, n)
		if err != nil {
			return nil, fmt.Errorf("%s: column %q of the batch at byte %d: %w", r.records.file.Name(), field.Name, r.records.places[r.place].offset, err)
		}
		arrays = append(arrays, column)
	}
	return arrays, nil
}

// readArray returns n values of the array at a position, checked so that using them cannot panic.
func (r *arrayReader) readArray(t arrow.DataType, at position, from, n int64) (values arrow.Array, err error) {
	err = pool.Recover(func() error {
		values = array.MakeFromData(r.read(t, at, from, n))
		return array.ValidateFull(values)
	})
	if err != nil {
		return nil, cmp.Or(r.err, errCorruptArray)
	}
	return values, r.err
}

// read returns n values of the array at a position. It panics on some corrupt data.
func (r *arrayReader) read(declared arrow.DataType, at position, from, n int64) arrow.ArrayData {
	t, length, nulls := columnar.StorageOf(declared), r.nodes[2*at.nodes], r.nodes[2*at.nodes+1]
	if r.err != nil || from|n < 0 || length > maxValues || n > length-from || isAbsurd(t, n) {
		panic(errCorruptArray)
	}
	first, child := r.firstBuffer(at), at
	child.enter(t, r.version)
	buffers := []*memory.Buffer{nil}
	if nulls != 0 && t.Layout().Buffers[0].Kind == arrow.KindBitmap {
		buffers[0] = r.bits(first, from, n)
	}
	var children []arrow.ArrayData
	switch t := t.(type) {
	case *arrow.NullType:
		return array.NewData(declared, int(n), buffers, nil, int(n), 0)
	case *arrow.BooleanType:
		buffers = append(buffers, r.bits(first+1, from, n))
	case *arrow.DictionaryType:
		values, err := r.records.dictionary(t, r)
		if err != nil {
			r.err = err
		}
		buffers = append(buffers, r.fixed(first+1, t.IndexType.(arrow.FixedWidthDataType).Bytes(), from, n))
		return array.NewDataWithDictionary(declared, int(n), buffers, columnar.CountNulls(buffers[0], int(n)), 0, values.Data().(*array.Data))
	case arrow.FixedWidthDataType:
		buffers = append(buffers, r.fixed(first+1, t.Bytes(), from, n))
	case arrow.BinaryViewDataType:
		buffers = append(buffers, r.stringViews(first+1, int(r.views[at.views]), buffers[0], from, n)...)
	case arrow.BinaryDataType:
		offsets, start, count := r.offsets(first+1, t.Layout().Buffers[1].ByteWidth, from, n)
		buffers = append(buffers, offsets, r.fixed(first+2, 1, start, count))
	case *arrow.ListType, *arrow.LargeListType, *arrow.MapType:
		offsets, start, count := r.offsets(first+1, t.Layout().Buffers[1].ByteWidth, from, n)
		buffers, children = append(buffers, offsets), r.readChildren(t, child, start, count)
	case *arrow.FixedSizeListType:
		children = r.readChildren(t, child, from*int64(t.Len()), n*int64(t.Len()))
	case *arrow.StructType:
		children = r.readChildren(t, child, from, n)
	default:
		return array.NewSliceData(r.readWhole(declared, at, child), from, from+n)
	}
	return array.NewData(declared, int(n), buffers, children, columnar.CountNulls(buffers[0], int(n)), 0)
}

// isAbsurd reports whether n values would take gigabytes to print, though the file holds little or nothing for them.
func isAbsurd(t arrow.DataType, n int64) bool {
	const maxDigits, maxEmptyValues = 76, 1 << 24
	switch t := t.(type) {
	case arrow.DecimalType:
		return uint32(t.GetPrecision()) > maxDigits || t.GetScale() > maxDigits || t.GetScale() < -maxDigits
	case *arrow.NullType:
		return n > maxEmptyValues
	case *arrow.StructType:
		return t.NumFields() == 0 && n > maxEmptyValues
	}
	return false
}

// readChildren returns n values of each of a type's children, or all of them if n is negative.
func (r *arrayReader) readChildren(t arrow.DataType, at position, from, n int64) (children []arrow.ArrayData) {
	for _, field := range t.(arrow.NestedType).Fields() {
		count := n
		if n < 0 {
			count = r.nodes[2*at.nodes]
		}
		children = append(children, r.read(field.Type, at, from, count))
		at.pass(field.Type, r.version)
	}
	return children
}

// readWhole reads the rare types whose rows may lie anywhere in their children: list views, unions and run ends.
func (r *arrayReader) readWhole(declared arrow.DataType, at, child position) arrow.ArrayData {
	t, length, nulls := columnar.StorageOf(declared), r.nodes[2*at.nodes], r.nodes[2*at.nodes+1]
	next, buffers := r.firstBuffer(at), []*memory.Buffer{nil}
	if hasUnusedBitmap(t, r.version) {
		next++
	}
	for _, spec := range t.Layout().Buffers {
		switch {
		case spec.Kind == arrow.KindBitmap && nulls != 0:
			buffers[0] = r.bits(next, 0, length)
		case spec.Kind == arrow.KindFixedWidth:
			buffers = append(buffers, r.fixed(next, spec.ByteWidth, 0, length))
		}
		next++
	}
	return array.NewData(declared, int(length), buffers, r.readChildren(t, child, 0, -1), int(nulls), 0)
}
