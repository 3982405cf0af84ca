package rowwise

import (
	"cmp"
	"context"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"laltweb/internal/dataset"
	"laltweb/internal/tensor"
)

// batchBytes bounds the stored bytes of a record batch.
const batchBytes = 4 << 20

// Each calls visit with the bytes of each row, which last until it returns. Other bytes may follow a row's own.
func (r *Rows) Each(ctx context.Context, run dataset.Run, visit func(row []byte) error) error {
	places, limit := r.places(0), int64(r.content.ReadSize())
	var extents []Extent
	var buffer []byte
	for row := run.First; row < run.End; row += int64(len(extents)) {
		for extents = extents[:0]; row+int64(len(extents)) < run.End; {
			offset, size := places.at(row + int64(len(extents)))
			if len(extents) > 0 && offset+size-extents[0].Offset > limit {
				break
			}
			extents = append(extents, Extent{Offset: offset, Size: size})
		}
		start, last := extents[0].Offset, extents[len(extents)-1]
		buffer = tensor.Resize(buffer, int(last.Offset+last.Size-start))
		if err := cmp.Or(ctx.Err(), r.content.ReadFull(buffer, start)); err != nil {
			return err
		}
		for _, e := range extents {
			if err := visit(buffer[e.Offset-start:][:e.Size]); err != nil {
				return err
			}
		}
	}
	return nil
}

// A Table is a [dataset.Table] of rows that its format converts one at a time.
type Table struct {
	*Rows
	Fields []arrow.Field
	// NewConverter returns a function that appends some of a row's fields, given by number, to their columns.
	NewConverter func(fields []int) func(columns []array.Builder, row []byte) error
}

// Schema implements [dataset.Table].
func (t *Table) Schema() (*arrow.Schema, error) { return arrow.NewSchema(t.Fields, nil), nil }

// Records implements [dataset.Table].
func (t *Table) Records(ctx context.Context, run dataset.Run, columns []string, visit func(arrow.RecordBatch) error) error {
	all, fields, numbers := arrow.NewSchema(t.Fields, nil), make([]arrow.Field, len(columns)), make([]int, len(columns))
	for i, name := range columns {
		found := all.FieldIndices(name)
		if found == nil {
			return fmt.Errorf("there is no column %q", name)
		}
		fields[i], numbers[i] = t.Fields[found[0]], found[0]
	}
	builder, convert := array.NewRecordBuilder(memory.DefaultAllocator, arrow.NewSchema(fields, nil)), t.NewConverter(numbers)
	left, held := run.End-run.First, 0
	return t.Each(ctx, run, func(row []byte) error {
		if err := convert(builder.Fields(), row); err != nil {
			return err
		}
		if left, held = left-1, held+len(row); left > 0 && held < batchBytes {
			return nil
		}
		held = 0
		return visit(builder.NewRecordBatch())
	})
}
