package parquet

import (
	"context"
	"math"

	"github.com/apache/arrow-go/v18/arrow"

	"laltweb/internal/dataset"
	"laltweb/internal/format/pagecache"
	"laltweb/internal/storage"
)

// ReadRows calls visit with all rows of a file that need not hold ids, in the columns that are wanted.
func ReadRows(ctx context.Context, file *storage.File, wanted func(arrow.Field) bool, visit func(arrow.RecordBatch) error) error {
	r := &records{table: table{file, pagecache.NewOwner()}}
	schema, err := r.Schema()
	if err != nil {
		return err
	}
	var columns []string
	for _, field := range schema.Fields() {
		if wanted(field) {
			columns = append(columns, field.Name)
		}
	}
	if columns == nil {
		return nil
	}
	return r.Records(ctx, dataset.Run{End: math.MaxInt64}, columns, visit)
}
