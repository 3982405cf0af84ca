package arrow

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"laltweb/internal/format/columnar"
	"laltweb/internal/pool"
	"laltweb/internal/tensor"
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
	if r.err != nil || from|n < 0 || length > maxValues || n > length-from {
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

// fixed returns n elements of a buffer.
func (r *arrayReader) fixed(buffer, width int, from, n int64) *memory.Buffer {
	if from|n < 0 || width < 0 || from+n > math.MaxInt64/int64(width+1) {
		panic(errCorruptArray)
	}
	var page columnar.Page
	var data []byte
	if r.err == nil {
		page, r.err = r.locate(r.cursor, buffer, (from+n)*int64(width))
	}
	if r.err == nil {
		data, r.err = r.records.buffers.Read(page, from*int64(width), n*int64(width))
	}
	return memory.NewBufferBytes(data)
}

// bits returns n bits of a bitmap.
func (r *arrayReader) bits(buffer int, from, n int64) *memory.Buffer {
	stored := r.fixed(buffer, 1, from/8, bitutil.BytesForBits(from%8+n)).Bytes()
	shifted := make([]byte, len(stored))
	bitutil.CopyBitmap(stored, int(from%8), int(n), shifted, 0)
	return memory.NewBufferBytes(shifted)
}

// offsets returns those of n rows, made to start at 0, and the stretch of values that they cover.
func (r *arrayReader) offsets(buffer, width int, from, n int64) (offsets *memory.Buffer, start, count int64) {
	if n == 0 {
		return memory.NewBufferBytes(make([]byte, width)), 0, 0 // An empty array need have no offsets.
	}
	if offsets = r.fixed(buffer, width, from, n+1); width == 4 {
		start, count = rebase(tensor.Cast[int32](offsets.Bytes()))
	} else {
		start, count = rebase(tensor.Cast[int64](offsets.Bytes()))
	}
	if count < 0 {
		panic(errCorruptArray)
	}
	return offsets, start, count
}

func rebase[T int32 | int64](offsets []T) (start, count int64) {
	first := offsets[0]
	for i := range offsets {
		offsets[i] -= first
	}
	return int64(first), int64(offsets[len(offsets)-1])
}

// stringViews returns n views, and then of each of their data buffers the stretch that they point into.
func (r *arrayReader) stringViews(buffer, dataBuffers int, valid *memory.Buffer, from, n int64) []*memory.Buffer {
	buffers := []*memory.Buffer{r.fixed(buffer, arrow.ViewHeaderSizeBytes, from, n)}
	views := arrow.ViewHeaderTraits.CastFromBytes(buffers[0].Bytes())
	type stretch struct{ start, end int64 }
	used := make([]stretch, dataBuffers)
	for i := range views {
		view := &views[i]
		if valid != nil && bitutil.BitIsNotSet(valid.Bytes(), i) {
			*view = arrow.ViewHeader{}
		} else if !view.IsInline() {
			s, start := &used[view.BufferIndex()], int64(view.BufferOffset())
			if s.end == 0 || start < s.start {
				s.start = start
			}
			s.end = max(s.end, start+int64(view.Len()))
		}
	}
	for i := range views {
		if view := &views[i]; !view.IsInline() {
			view.SetIndexOffset(view.BufferIndex(), view.BufferOffset()-int32(used[view.BufferIndex()].start))
		}
	}
	for i, s := range used {
		buffers = append(buffers, r.fixed(buffer+1+i, 1, s.start, s.end-s.start))
	}
	return buffers
}
