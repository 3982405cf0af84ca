package arrow

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"laltweb/internal/format/columnar"
	"laltweb/internal/tensor"
)

// maxValues keeps an array's size in bytes from overflowing.
const maxValues = math.MaxInt64 / 16

// A batchReader indexes record batches, one after another.
type batchReader struct {
	cursor  *columnar.Cursor
	schema  *schema
	builder *columnar.Builder

	*message
	chunks [columnar.Roles]columnar.Chunk
	// starts has the first value of each row of the column in hand.
	starts   []int64
	inflater columnar.Inflater
}

func (b *batchReader) add(m *message) error {
	b.message = m
	if err := columnar.CheckRows(b.cursor.File, b.builder.Len(), m.rows); err != nil {
		return err
	}
	total := b.schema.starts[len(b.schema.fields)]
	if len(m.nodes) != 2*total.nodes || len(m.views) != total.views ||
		slices.ContainsFunc(m.views, func(n int64) bool { return n < 0 || n > int64(len(m.buffers)) }) ||
		len(m.buffers) != 2*b.firstBuffer(total) {
		return fmt.Errorf("its %d arrays and %d buffers do not match the schema", len(m.nodes)/2, len(m.buffers)/2)
	}
	for _, role := range b.builder.InFileOrder() {
		if field, ok := b.builder.Field(role); ok {
			chunk := &b.chunks[role]
			chunk.Reset()
			chunk.DType = b.schema.fields[field].DType
			if rows, err := b.readList(chunk, field); err != nil {
				chunk.Lengths, chunk.Err = chunk.Lengths[:rows], err
			}
		}
	}
	return b.builder.Add(&b.chunks)
}

func (b *batchReader) firstBuffer(p position) int {
	for _, extra := range b.views[:p.views] {
		p.buffers += int(extra)
	}
	return p.buffers
}

// readList fills in a column's chunk. With an error it returns the number of intact rows.
func (b *batchReader) readList(chunk *columnar.Chunk, field int) (int, error) {
	nodes := b.nodes[2*b.schema.starts[field].nodes:]
	rows, nullRows, count, nullValues := nodes[0], nodes[1], nodes[2], nodes[3]
	first, end := b.firstBuffer(b.schema.starts[field]), b.firstBuffer(b.schema.starts[field+1])
	if rows != b.rows || count < 0 || count > maxValues {
		return 0, fmt.Errorf("it claims %d values in %d rows, in a batch of %d rows", count, rows, b.rows)
	}
	if rows == 0 {
		return 0, nil
	}
	validRows, err := b.readBitmap(first, rows, nullRows)
	if err != nil {
		return 0, err
	}
	if err := b.readBounds(chunk, b.schema.types[field], first+1); err != nil {
		return 0, err
	}
	validValues, err := b.readBitmap(end-2, count, nullValues)
	if err != nil {
		return 0, err
	}
	values, err := b.locate(end-1, columnar.PlainSize(chunk.DType, count))
	if err != nil {
		return 0, err
	}
	page, base := int64(columnar.InFile), values.Offset
	if values.Codec != columnar.Uncompressed || chunk.DType == tensor.Bool {
		if err := values.Check(); err != nil {
			return 0, err
		}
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
func (b *batchReader) readBounds(chunk *columnar.Chunk, list arrow.DataType, buffer int) (err error) {
	offsetType := tensor.Int32
	if list.ID() == arrow.LARGE_LIST || list.ID() == arrow.LARGE_LIST_VIEW {
		offsetType = tensor.Int64
	}
	switch list := list.(type) {
	case *arrow.FixedSizeListType:
		b.starts = b.starts[:0]
		for row := range b.rows {
			b.starts = append(b.starts, row*int64(list.Len()))
			chunk.Lengths = append(chunk.Lengths, int64(list.Len()))
		}
	case *arrow.ListViewType, *arrow.LargeListViewType:
		if b.starts, err = b.readIntegers(b.starts, buffer, offsetType, b.rows); err == nil {
			chunk.Lengths, err = b.readIntegers(chunk.Lengths, buffer+1, offsetType, b.rows)
		}
	default:
		if b.starts, err = b.readIntegers(b.starts, buffer, offsetType, b.rows+1); err != nil {
			return err
		}
		chunk.Lengths = append(chunk.Lengths, b.starts[1:]...)
		for i, start := range b.starts[:b.rows] {
			chunk.Lengths[i] -= start
		}
	}
	return err
}

func (b *batchReader) readIntegers(dst []int64, buffer int, dtype tensor.DType, n int64) ([]int64, error) {
	data, err := b.read(buffer, columnar.PlainSize(dtype, n))
	if err != nil {
		return nil, err
	}
	dst = tensor.Resize(dst, int(n))
	tensor.Convert(dst, dtype, data)
	return dst, nil
}

// readBitmap returns nil when nothing is null.
func (b *batchReader) readBitmap(buffer int, n, nulls int64) (columnar.Bits, error) {
	if nulls == 0 {
		return nil, nil
	}
	data, err := b.read(buffer, columnar.PlainSize(tensor.Bool, n))
	return slices.Clone(data), err
}

// read returns the first n bytes of a buffer, which last until the next read.
func (b *batchReader) read(buffer int, n int64) ([]byte, error) {
	page, err := b.locate(buffer, n)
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

// locate returns where a buffer is, having checked that it has the bytes needed.
func (b *batchReader) locate(buffer int, needed int64) (columnar.Page, error) {
	const prefixSize, leftAsItIs = 8, -1
	offset, length := b.buffers[2*buffer], b.buffers[2*buffer+1]
	page := columnar.Page{Offset: b.body + offset, Stored: length, Size: length}
	if offset|length < 0 || length > b.bodySize-offset {
		return page, fmt.Errorf("a buffer claims %d bytes at offset %d of a body of %d", length, offset, b.bodySize)
	}
	if b.codec != columnar.Uncompressed {
		page.Size = 0
	}
	if b.codec != columnar.Uncompressed && length >= prefixSize {
		prefix, err := b.cursor.Read(page.Offset, prefixSize)
		if err != nil {
			return page, err
		}
		page = columnar.Page{Offset: page.Offset + prefixSize, Stored: length - prefixSize, Codec: b.codec}
		if page.Size = int64(binary.LittleEndian.Uint64(prefix)); page.Size == leftAsItIs {
			page.Codec, page.Size = columnar.Uncompressed, page.Stored
		}
	}
	if page.Size < needed {
		return page, fmt.Errorf("a buffer needs %d bytes, but has %d", needed, page.Size)
	}
	return page, nil
}
