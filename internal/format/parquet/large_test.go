package parquet

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/parquet-go/parquet-go"

	"laltweb/internal/dataset"
	"laltweb/internal/dataset/datasettest"
)

func TestFileThatIsOneLargePage(t *testing.T) {
	type row struct {
		IDs []int32 `parquet:"input_ids,list"`
	}
	random, rows := rand.New(rand.NewPCG(1, 2)), make([]row, 50)
	for i := range rows {
		for len(rows[i].IDs) < 100_000 {
			rows[i].IDs = append(rows[i].IDs, slices.Repeat([]int32{random.Int32N(1 << 16)}, 1+20*(random.IntN(5000)/4999))...)
		}
	}
	for _, element := range []parquet.Node{
		parquet.Encoded(parquet.Int(32), &parquet.RLEDictionary), parquet.Encoded(parquet.Int(32), &parquet.DeltaBinaryPacked),
	} {
		var out bytes.Buffer
		schema := parquet.NewSchema("test", parquet.Group{"input_ids": parquet.List(element)})
		w := parquet.NewGenericWriter[row](&out, schema, parquet.PageBufferSize(1<<26), parquet.Compression(&parquet.Uncompressed))
		if _, err := w.Write(rows); err != nil || w.Close() != nil {
			t.Fatal(err)
		}
		d, err := files.Open(t, out.Bytes(), "")
		if err != nil {
			t.Fatal(err)
		}
		for i, sample := range datasettest.Read(t, d) {
			if !slices.EqualFunc(sample.Tokens, rows[i].IDs, func(got int64, want int32) bool { return got == int64(want) }) {
				t.Fatalf("%v: row %d is wrong", element.Encoding(), i)
			}
		}
		err = d.Shards[0].Records(t.Context(), dataset.Run{First: 48, End: 49}, nil, func(batch arrow.RecordBatch) error {
			if got := batch.Column(0).(*array.List).ListValues().(*array.Int32).Values(); !slices.Equal(got, rows[48].IDs) {
				t.Errorf("%v: the stored row is wrong", element.Encoding())
			}
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
	}
}
