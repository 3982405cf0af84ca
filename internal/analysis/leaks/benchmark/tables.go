package benchmark

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"laltweb/internal/dataset"
	arrowformat "laltweb/internal/format/arrow"
	"laltweb/internal/format/parquet"
	"laltweb/internal/pool"
	"laltweb/internal/storage"
)

// A tableOpener returns a table that need not hold ids, and a run that covers its rows.
type tableOpener func(*storage.File) (dataset.Table, dataset.Run, error)

// tables has the formats that have columns, by extension.
var tables = map[string]tableOpener{".parquet": parquet.OpenTable, ".arrow": arrowformat.OpenTable, ".feather": arrowformat.OpenTable}

// readTable reads each row as its JSON, less the columns of images and other bytes.
func (b *Benchmark) readTable(ctx context.Context, table dataset.Table, rows dataset.Run, room *allowance) (items [][]field, err error) {
	schema, err := table.Schema()
	if err != nil {
		return nil, err
	}
	columns := b.textColumns(schema)
	if columns == nil {
		return nil, nil
	}
	var lines []byte
	visit := func(batch arrow.RecordBatch) error {
		lines = lines[:0]
		for row := range int(batch.NumRows()) {
			before := len(lines)
			lines = dataset.AppendRowJSON(lines, batch, row)
			if err := room.spend(len(lines) - before); err != nil {
				return err
			}
		}
		rows, err := readJSONL(lines)
		items = append(items, rows...)
		return err
	}
	err = pool.Recover(func() error { return table.Records(ctx, rows, columns, visit) })
	return items, err
}

// textColumns names the columns that may hold text, and notes those of bytes as unread.
func (b *Benchmark) textColumns(schema *arrow.Schema) (names []string) {
	for _, column := range schema.Fields() {
		if name := fmt.Sprintf("the binary column %q", column.Name); isBytes(column.Type.ID()) && !slices.Contains(b.Unread, name) {
			b.Unread = append(b.Unread, name)
		}
		spelled := column.Type.String()
		if (strings.Contains(spelled, "utf8") || strings.Contains(spelled, "string_view")) && !strings.Contains(spelled, "binary") {
			names = append(names, column.Name)
		}
	}
	return names
}

func isBytes(t arrow.Type) bool {
	return t == arrow.BINARY || t == arrow.LARGE_BINARY || t == arrow.BINARY_VIEW
}
