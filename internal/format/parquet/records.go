package parquet

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	pq "github.com/parquet-go/parquet-go/format"

	"laltweb/internal/dataset"
	"laltweb/internal/format/columnar"
	"laltweb/internal/format/pagecache"
	"laltweb/internal/pool"
	"laltweb/internal/storage"
)

// records implements [dataset.Table]. It decodes only the pages that hold the
// rows asked for. The libraries can do so only with a page index, which most
// files lack, and arrow-go's reader of whole columns would link in gRPC.
type records struct {
	table
	// directories has a *lazyDirectory for each column chunk that has been read, by its first byte and its column.
	directories sync.Map
	large       columnar.LargePages
}

// OpenTable returns a file that need not hold ids, and a run that covers its rows.
func OpenTable(file *storage.File) (dataset.Table, dataset.Run, error) {
	return &records{table: table{file, pagecache.NewOwner()}}, dataset.Run{End: math.MaxInt64}, nil
}

func (r *records) Schema() (*arrow.Schema, error) {
	footer, err := r.footer()
	if err != nil {
		return nil, err
	}
	return footer.schema, nil
}

func (r *records) Records(ctx context.Context, rows dataset.Run, columns []string, visit func(arrow.RecordBatch) error) error {
	footer, err := r.footer()
	if err != nil {
		return err
	}
	schema, numbers, err := columnar.Project(footer.schema, columns)
	var first int64
	for i := 0; i < len(footer.RowGroups) && first < rows.End && err == nil; i++ {
		group := groupReader{records: r, group: &footer.RowGroups[i], chunks: map[*leaf]*chunkReader{}}
		for _, number := range numbers {
			group.columns = append(group.columns, footer.columns[number])
		}
		from, end := max(rows.First-first, 0), min(rows.End-first, group.group.NumRows)
		for step := group.batchRows(); from < end && err == nil; from += step {
			var arrays []arrow.Array
			n := min(step, end-from)
			if arrays, err = group.read(from, n); err != nil {
				return fmt.Errorf("%s: row group %d: %w", r.file.Name(), i, err)
			}
			err = cmp.Or(ctx.Err(), visit(array.NewRecordBatch(schema, arrays, n)))
		}
		first += group.group.NumRows
	}
	return err
}

// A groupReader reads some columns of one row group.
type groupReader struct {
	*records
	group   *pq.RowGroup
	columns []*node
	chunks  map[*leaf]*chunkReader
}

func (g *groupReader) batchRows() int64 {
	var bytes int64
	var add func(n *node)
	add = func(n *node) {
		for _, child := range n.children {
			add(child)
		}
		if n.children == nil && n.leaf != nil && n.leaf.column < len(g.group.Columns) {
			meta := &g.group.Columns[n.leaf.column].MetaData
			bytes += max(meta.TotalUncompressedSize, meta.NumValues*int64(max(n.leaf.stored.Size(), 4)))
		}
	}
	for _, column := range g.columns {
		add(column)
	}
	return columnar.BatchRows(g.group.NumRows, bytes)
}

// read returns n rows of each column.
func (g *groupReader) read(from, n int64) ([]arrow.Array, error) {
	arrays := make([]arrow.Array, len(g.columns))
	for i, column := range g.columns {
		data, err := assemble(column, int(n), func(l *leaf) (*entries, error) { return g.entries(l, from, n) })
		// arrow-go panics on what its types forbid, such as a null key in a map.
		if err == nil && pool.Recover(func() error { arrays[i] = array.MakeFromData(data); return nil }) != nil {
			err = errMisshapen
		}
		if err != nil {
			return nil, fmt.Errorf("column %q: %w", column.Name, err)
		}
	}
	return arrays, nil
}

// entries returns what a leaf holds of n rows.
func (g *groupReader) entries(l *leaf, from, n int64) (_ *entries, err error) {
	if g.chunks[l] == nil {
		if g.chunks[l], err = g.openReader(g.group, l); err != nil {
			return nil, err
		}
	}
	return g.chunks[l].read(dataset.Run{First: from, End: from + n})
}
