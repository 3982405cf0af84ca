package arrow

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"laltweb/internal/format/columnar"
	"laltweb/internal/tensor"
)

// maxValues keeps an array's size in bytes from overflowing.
const maxValues = math.MaxInt64 / 16

// A listIndexer indexes the lists of record batches, one batch after another.
type listIndexer struct {
	cursor  *columnar.Cursor
	schema  *schema
	builder *columnar.Builder
	order   []int

	*message
	chunks []columnar.Chunk
	// starts has the first value of each row of the column in hand.
	starts   []int64
	inflater columnar.Inflater
}

func (b *listIndexer) add(m *message) error {
	b.message = m
	if err := cmp.Or(columnar.CheckRows(b.cursor.File, b.builder.Len(), m.rows), m.checkShape(b.schema.starts[len(b.schema.fields)])); err != nil {
		return err
	}
	for _, list := range b.order {
		if field, wanted := b.builder.Field(list); wanted {
			chunk := &b.chunks[list]
			chunk.Reset()
			chunk.DType = b.schema.fields[field].DType
			if rows, err := b.readColumn(chunk, field); err != nil {
				chunk.Lengths, chunk.Err = chunk.Lengths[:rows], err
			}
		}
	}
	return b.builder.Add(b.chunks)
}

// readColumn fills in a column's chunk. With an error it returns the number of intact rows.
func (b *listIndexer) readColumn(chunk *columnar.Chunk, field int) (int, error) {
	at, list := b.schema.starts[field], columnar.StorageOf(b.schema.Field(field).Type)
	rows, nulls := b.nodes[2*at.nodes], b.nodes[2*at.nodes+1]
	switch {
	case rows != b.rows:
		return 0, fmt.Errorf("it claims %d rows, in a batch of %d", rows, b.rows)
	case rows == 0:
		return 0, nil
	case !columnar.IsRaggedTensor(list) && !b.schema.fields[field].Wrapped:
		return b.readList(chunk, list, at, rows)
	case nulls > 0:
		return 0, columnar.ErrSeveralLists
	}
	// The rows wrap their lists. Those up to the first that wraps other than its own can be read.
	var wrapErr error
	if !columnar.IsRaggedTensor(list) {
		if err := b.readBounds(chunk, list, b.firstBuffer(at)+1, rows); err != nil {
			return 0, err
		}
		for i, length := range chunk.Lengths {
			if length != 1 || b.starts[i] != int64(i) {
				rows, wrapErr = int64(i), columnar.ErrSeveralLists
				break
			}
		}
		chunk.Lengths = chunk.Lengths[:0]
	}
	if rows > 0 {
		at.enter(list, b.version)
		if intact, err := b.readList(chunk, columnar.StorageOf(list.(arrow.NestedType).Fields()[0].Type), at, rows); err != nil {
			return intact, err
		}
	}
	return int(rows), wrapErr
}

// readList fills in a chunk from the first rows of an array of lists. With an error it returns the number of intact rows.
func (b *listIndexer) readList(chunk *columnar.Chunk, list arrow.DataType, at position, rows int64) (int, error) {
	nodes, first := b.nodes[2*at.nodes:], b.firstBuffer(at)
	nullRows, count, nullValues := nodes[1], nodes[2], nodes[3]
	if nodes[0] < rows || count < 0 || count > maxValues {
		return 0, fmt.Errorf("it claims %d values in %d rows, in a batch of %d rows", count, nodes[0], b.rows)
	}
	at.pass(list, b.version)
	end := b.firstBuffer(at)
	validRows, err := b.readBitmap(first, rows, nullRows)
	if err != nil {
		return 0, err
	}
	if err := b.readBounds(chunk, list, first+1, rows); err != nil {
		return 0, err
	}
	validValues, err := b.readBitmap(end-2, count, nullValues)
	if err != nil {
		return 0, err
	}
	values, err := b.locate(b.cursor, end-1, columnar.PlainSize(chunk.DType, count))
	if err != nil {
		return 0, err
	}
	page, base := int64(columnar.InFile), values.Offset
	if values.Codec != columnar.Uncompressed || chunk.DType == tensor.Bool {
		if err := values.Check(); err != nil {
			return 0, err
		}
		values.Values = count
		page, base = chunk.AddPage(values), 0
	}

	// Rows whose values follow on from each other share an extent.
	var from, to int64
	flush := func() { chunk.AddValues(page, base+from*int64(chunk.DType.Size()), to-from) }
	defer flush()
	for i, length := range chunk.Lengths {
		start := b.starts[i]
		switch {
		case validRows != nil && !validRows.At(int64(i)):
			chunk.Lengths[i], chunk.NullRows = 0, true
			continue
		case start|length < 0 || length > count-start:
			return i, fmt.Errorf("a row claims %d values from value %d on, but there are %d", length, start, count)
		case validValues != nil && !allSet(validValues, start, start+length):
			return i, columnar.ErrNullValue
		case start != to && length > 0:
			flush()
			from, to = start, start
		}
		to += length
	}
	return 0, nil
}

func allSet(bits columnar.Bits, from, to int64) bool {
	for ; from < to; from++ {
		if !bits.At(from) {
			return false
		}
	}
	return true
}

// readBounds sets the rows' starts and lengths from the buffers that begin with the given one.
func (b *listIndexer) readBounds(chunk *columnar.Chunk, list arrow.DataType, buffer int, rows int64) (err error) {
	offsetType := tensor.Int32
	if list.ID() == arrow.LARGE_LIST || list.ID() == arrow.LARGE_LIST_VIEW {
		offsetType = tensor.Int64
	}
	switch list := list.(type) {
	case *arrow.FixedSizeListType:
		b.starts = b.starts[:0]
		for row := range rows {
			b.starts = append(b.starts, row*int64(list.Len()))
			chunk.Lengths = append(chunk.Lengths, int64(list.Len()))
		}
	case *arrow.ListViewType, *arrow.LargeListViewType:
		if b.starts, err = b.readIntegers(b.starts, buffer, offsetType, rows); err == nil {
			chunk.Lengths, err = b.readIntegers(chunk.Lengths, buffer+1, offsetType, rows)
		}
	default:
		if b.starts, err = b.readIntegers(b.starts, buffer, offsetType, rows+1); err != nil {
			return err
		}
		chunk.Lengths = append(chunk.Lengths, b.starts[1:]...)
		for i, start := range b.starts[:rows] {
			chunk.Lengths[i] -= start
		}
	}
	return err
}

func (b *listIndexer) readIntegers(dst []int64, buffer int, dtype tensor.DType, n int64) ([]int64, error) {
	data, err := b.read(buffer, columnar.PlainSize(dtype, n))
	if err != nil {
		return nil, err
	}
	dst = tensor.Resize(dst, int(n))
	tensor.Convert(dst, dtype, data)
	return dst, nil
}

// readBitmap returns nil when nothing is null.
func (b *listIndexer) readBitmap(buffer int, n, nulls int64) (columnar.Bits, error) {
	if nulls == 0 {
		return nil, nil
	}
	data, err := b.read(buffer, columnar.PlainSize(tensor.Bool, n))
	return slices.Clone(data), err
}

// read returns the first n bytes of a buffer, which last until the next read.
func (b *listIndexer) read(buffer int, n int64) ([]byte, error) {
	page, err := b.locate(b.cursor, buffer, n)
	if err != nil {
		return nil, err
	}
	if page.Codec == columnar.Uncompressed {
		return b.cursor.Read(page.Offset, n)
	}
	if err := page.Check(); err != nil {
		return nil, err
	}
	stored, err := b.cursor.Read(page.Offset, page.Stored)
	if err != nil {
		return nil, err
	}
	b.inflater.Open(page, stored)
	defer b.inflater.Close()
	return b.inflater.First(n)
}
