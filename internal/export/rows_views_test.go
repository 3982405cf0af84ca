package export

import (
	"bytes"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

func TestJoinedViewsHoldOnlyTheirOwnText(t *testing.T) {
	const kept, dropped = "a text that is kept", "a text that is dropped"
	for values, dataType := range map[string]arrow.DataType{
		`["KEPT", "DROPPED", null]`:         arrow.BinaryTypes.StringView,
		`["KEPT", "DROPPED", "tiny"]`:       arrow.BinaryTypes.String,
		`[["KEPT"], ["DROPPED"], ["tiny"]]`: arrow.ListOf(arrow.BinaryTypes.StringView),
	} {
		column, _, err := array.FromJSON(memory.DefaultAllocator, dataType, strings.NewReader(strings.NewReplacer("KEPT", kept, "DROPPED", dropped).Replace(values)))
		if err != nil {
			t.Fatal(err)
		}
		for _, rows := range [][]int{{0}, {2, 0}} {
			gathered := make(columnSlices, 1)
			for _, row := range rows {
				gathered.add([]arrow.Array{column}, row, row+1)
			}
			joined, err := gathered.join()
			if err != nil {
				t.Fatal(err)
			}
			for i, row := range rows {
				if !array.SliceEqual(joined[0], int64(i), int64(i+1), column, int64(row), int64(row+1)) {
					t.Errorf("rows %v of %s became %s", rows, column, joined[0])
				}
			}
			var file bytes.Buffer
			schema := arrow.NewSchema([]arrow.Field{{Name: "text", Type: dataType, Nullable: true}}, nil)
			err = ipc.NewWriter(&file, ipc.WithSchema(schema)).Write(array.NewRecordBatch(schema, joined, -1))
			if err != nil || strings.Count(file.String(), kept) != 1 || strings.Contains(file.String(), dropped) {
				t.Errorf("rows %v of %s are written as %q: %v", rows, column, file.String(), err)
			}
		}
	}
}
