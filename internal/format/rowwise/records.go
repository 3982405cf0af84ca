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

const (
	// batchBytes bounds the stored bytes of a record batch.
	batchBytes = 4 << 20
	// rowsAtOnce is how many rows' places are looked up together.
	rowsAtOnce = 16 << 10
)

// Each calls visit with the bytes of each row, which last until it returns. Other bytes may follow a row's own.
func (r *Rows) Each(ctx context.Context, run dataset.Run, visit func(row []byte) error) error {
	places, limit := r.places(0), int64(r.content.ReadSize())
	var starts []int64
	var buffer []byte
	for row := run.First; row < run.End; {
		if len(starts) < 2 {
			starts = make([]int64, min(run.End-row, rowsAtOnce)+1)
			if err := places.starts(starts, row); err != nil {
				return err
			}
		}
		n := 1
		for n+1 < len(starts) && starts[n+1]-starts[0] <= limit {
			n++
		}
		last, lastSize := places.extent(starts[n-1:])
		buffer = tensor.Resize(buffer, int(last+lastSize-starts[0]))
		if err := cmp.Or(ctx.Err(), r.content.ReadFull(buffer, starts[0])); err != nil {
			return err
		}
		for i := range n {
			offset, size := places.extent(starts[i:])
			if err := visit(buffer[offset-starts[0]:][:size]); err != nil {
				return err
			}
		}
		row, starts = row+int64(n), starts[n:]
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
