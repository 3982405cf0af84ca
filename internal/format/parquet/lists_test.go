package parquet

import (
	"bytes"
	"testing"

	"github.com/parquet-go/parquet-go"
)

func TestRowsThatWrapSeveralLists(t *testing.T) {
	type row struct {
		IDs [][]int32 `parquet:"input_ids,list"`
	}
	file := func(rows ...row) []byte {
		var out bytes.Buffer
		if err := parquet.Write(&out, rows); err != nil {
			t.Fatal(err)
		}
		return out.Bytes()
	}
	one, two := row{[][]int32{{1, 2}}}, row{[][]int32{{3}, {4}}}
	files.Expect(t, file(one, two, one), [][]int64{{1, 2}}, "several lists")
	files.ExpectFailure(t, file(two), "", "several lists")
}

func TestListsStoredAsJSONAreNamed(t *testing.T) {
	files.ExpectFailure(t, write(t, parquet.Group{"input_ids": parquet.JSON()}, nil), "", "JSON text", "fastparquet")
}
