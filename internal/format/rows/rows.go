// Package rows turns a table into samples, whatever its format. It is the one
// place that knows what fine-tuning tools call their columns (see names.go).
//
// A format implements [Table]: it describes its columns, and indexes the lists
// of numbers that it is asked for, each on its own. This package chooses those
// lists, and makes of them the ids, one effective mask, the examples of packed
// rows and the two sides of a preference pair.
package rows

import (
	"context"

	"laltweb/internal/dataset"
	"laltweb/internal/format"
)

// A Table is one file of rows with named columns.
type Table interface {
	// Fields describes the columns. Discovery asks it of one shard of each
	// dataset, so it should read only the schema or the first rows.
	Fields() ([]dataset.Field, error)
	// IndexLists indexes the named columns, which Fields gave as lists of numbers.
	// It returns a layout whose Lists match names and cover the same rows: the
	// intact ones. A null or absent list has length 0. The layout may also have
	// DType (if the first list is declared narrower than it is read), Unit, Problem,
	// Faults, Assumed, Unjudged and Private, and Fields if indexing found more.
	IndexLists(ctx context.Context, task *format.Task, names []string) (*dataset.Layout, error)
	// OpenLists returns the values of each of the layout's Lists, row after row.
	// It runs at every start, so it should read nothing.
	OpenLists(layout *dataset.Layout) (Opened, error)
}

// Opened says where a table's values are.
type Opened struct {
	// Lists has a column for each of the layout's Lists.
	Lists []dataset.Column
	// FileOffset is [dataset.Columns.FileOffset] for the first list. Nil means that its values have no place in the file.
	FileOffset func(offset int64) int64
	// Table reads all columns.
	Table dataset.Table
}

// A Reader is the [format.Reader] and [format.TableReader] of a table.
type Reader struct{ Table Table }
