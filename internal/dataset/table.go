package dataset

import (
	"context"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"laltweb/internal/tensor"
)

// A Field describes one column of a table.
type Field struct {
	Name string
	// Type is how users see it, such as "int64", "string" or "list<int32>".
	Type string
	// Depth is 0 for one value a row, 1 for a list, and more for nested lists.
	Depth int `json:",omitempty"`
	// DType is 0 unless the values are numbers or booleans.
	DType tensor.DType `json:",omitempty"`
	Text  bool         `json:",omitempty"`
	// Decimal is set for one decimal number a row.
	Decimal bool `json:",omitempty"`
	// Wrapped says that the format can index the column as lists of numbers, if
	// each row wraps just one: [[7, 9]], as a tokenizer returns for a batch of one.
	Wrapped bool `json:",omitempty"`
	// Used is set for ids, labels, masks and boundaries. The rest are a row's other columns.
	Used bool `json:",omitempty"`
}

// Scalar reports whether each row has one number, boolean or string.
func (f Field) Scalar() bool { return f.Depth == 0 && (f.DType != 0 || f.Text || f.Decimal) }

// A List is a column of lists of numbers, as stored.
type List struct {
	Name string
	// Role says what the list is to a sample. Package rows sets it.
	Role string
	// DType is the type in which its [Column] yields the values.
	DType tensor.DType
	// Lengths has each row's number of values.
	Lengths *Index `json:"-"`
	// Problem, if set, says why the column cannot be used. The rows are intact without it.
	Problem string `json:",omitempty"`
}

// A Table reads the columns of a shard's stored rows, whatever their types. It
// is used from many goroutines, and reads nothing until it is asked.
type Table interface {
	// Schema describes every stored column.
	Schema() (*arrow.Schema, error)
	// Records calls visit with the named columns of a run of rows, both in the
	// order given, in batches of a bounded size. Visit must retain a batch to keep it.
	Records(ctx context.Context, rows Run, columns []string, visit func(arrow.RecordBatch) error) error
}

// A LineTable is a [Table] whose rows are JSON objects, one a line.
type LineTable interface {
	Table
	// Lines calls visit with each row as stored, without its line ending. A line lasts until visit returns.
	Lines(ctx context.Context, rows Run, visit func(line []byte) error) error
}

// A Partition is a column that a Hive folder, such as source=web, gives to every row below it.
type Partition struct{ Name, Value string }

// AllFields returns the shard's stored columns, and then those of its folders.
func (s *Shard) AllFields() []Field {
	fields := slices.Clip(s.Fields)
	for _, p := range s.Partitions {
		if indexOfField(fields, p.Name) < 0 {
			fields = append(fields, Field{Name: p.Name, Type: "string", Text: true})
		}
	}
	return fields
}

// RowBytes estimates the size of a row once it is decoded, from that of the files. It reads nothing.
func (s *Shard) RowBytes() int64 {
	const compression = 4 // About what zstd makes of prose.
	if s.Table == nil {
		return 0
	}
	bytes := s.Bytes() / max(s.Index.Len(), 1)
	if decodes(s.IDs.Source) {
		return compression * bytes
	}
	return bytes
}

// OtherFields returns the columns of any shard that are not ids, labels, masks or boundaries.
func (d *Dataset) OtherFields() (fields []Field) {
	seen := map[string]bool{}
	for _, shard := range d.Shards {
		for _, field := range shard.AllFields() {
			if !field.Used && !seen[field.Name] {
				seen[field.Name], fields = true, append(fields, field)
			}
		}
	}
	return fields
}

func indexOfField(fields []Field, name string) int {
	return slices.IndexFunc(fields, func(f Field) bool { return f.Name == name })
}
