package dataset

import (
	"cmp"
	"context"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"laltweb/internal/pool"
)

// partitionBatchRows bounds a batch for which nothing is read from the file.
const partitionBatchRows = 64 << 10

// Schema describes the batches that [Shard.Records] gives for all columns.
func (s *Shard) Schema() (schema *arrow.Schema, err error) {
	stored := arrow.NewSchema(nil, nil)
	if s.Table != nil {
		if stored, err = s.Table.Schema(); err != nil {
			return nil, cmp.Or(s.Check(), err)
		}
	}
	fields, metadata := stored.Fields(), stored.Metadata()
	for _, field := range s.AllFields()[len(s.Fields):] {
		fields = append(fields, partitionField(field.Name))
	}
	return arrow.NewSchema(fields, &metadata), nil
}

// Records calls visit with batches of a run of stored rows, under the columns'
// own names and types. Columns names some of [Shard.AllFields], or is nil for
// all. Visit must retain a batch to keep it. A nil result also means that the
// files were unchanged throughout.
func (s *Shard) Records(ctx context.Context, rows Run, columns []string, visit func(arrow.RecordBatch) error) error {
	if columns == nil {
		for _, field := range s.AllFields() {
			columns = append(columns, field.Name)
		}
	}
	stored := slices.DeleteFunc(slices.Clone(columns), func(name string) bool { return indexOfField(s.Fields, name) < 0 })
	deliver := visit
	if len(stored) < len(columns) {
		deliver = func(batch arrow.RecordBatch) error { return visit(s.withPartitions(batch, columns)) }
	}
	err := pool.Recover(func() (err error) {
		if len(stored) > 0 && rows.First < rows.End {
			return s.Table.Records(ctx, rows, stored, deliver)
		}
		for first := rows.First; first < rows.End && err == nil; first += partitionBatchRows {
			err = deliver(array.NewRecordBatch(arrow.NewSchema(nil, nil), nil, min(partitionBatchRows, rows.End-first)))
		}
		return err
	})
	return cmp.Or(s.Check(), err)
}

// withPartitions returns the named columns, taking those that the batch lacks from the shard's folders.
func (s *Shard) withPartitions(batch arrow.RecordBatch, columns []string) arrow.RecordBatch {
	fields, arrays := make([]arrow.Field, len(columns)), make([]arrow.Array, len(columns))
	for i, name := range columns {
		if found := batch.Schema().FieldIndices(name); found != nil {
			fields[i], arrays[i] = batch.Schema().Field(found[0]), batch.Column(found[0])
			continue
		}
		values := array.NewStringBuilder(memory.DefaultAllocator)
		k := slices.IndexFunc(s.Partitions, func(p Partition) bool { return p.Name == name })
		for range batch.NumRows() {
			if k < 0 {
				values.AppendNull()
			} else {
				values.Append(s.Partitions[k].Value)
			}
		}
		fields[i], arrays[i] = partitionField(name), values.NewArray()
	}
	metadata := batch.Schema().Metadata()
	return array.NewRecordBatch(arrow.NewSchema(fields, &metadata), arrays, batch.NumRows())
}

func partitionField(name string) arrow.Field {
	return arrow.Field{Name: name, Type: arrow.BinaryTypes.String, Nullable: true}
}
