package benchmark

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"laltweb/internal/dataset"
	"laltweb/internal/format/parquet"
	"laltweb/internal/storage"
)

// readParquet reads each row as its JSON, less the columns of images and other bytes.
func (b *Benchmark) readParquet(ctx context.Context, file *storage.File, room *allowance) (items [][]field, err error) {
	var lines []byte
	mayHoldText := func(column arrow.Field) bool {
		if name := fmt.Sprintf("the binary column %q", column.Name); column.Type.ID() == arrow.BINARY && !slices.Contains(b.Unread, name) {
			b.Unread = append(b.Unread, name)
		}
		spelled := column.Type.String()
		return strings.Contains(spelled, "utf8") && !strings.Contains(spelled, "binary")
	}
	err = parquet.ReadRows(ctx, file, mayHoldText, func(batch arrow.RecordBatch) error {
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
	})
	return items, err
}
