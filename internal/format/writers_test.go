package format_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"laltweb/internal/dataset"
	"laltweb/internal/dataset/datasettest"
	"laltweb/internal/format"
	arrowformat "laltweb/internal/format/arrow"
	"laltweb/internal/format/formattest"
	"laltweb/internal/format/nparray"
	"laltweb/internal/format/parquet"
	"laltweb/internal/storage/storagetest"
)

// writtenRows are the ids in each file that testdata/make.py writes.
var writtenRows = [][]int64{{1, 2, 3}, {4, 5, 6}, {7, 8, 9}, {10, 11, 12}, {13, 14, 15}}

var tableFiles = []string{
	"pyarrow.parquet", "version2.parquet", "spark.parquet", "wrapped.parquet", "ray.parquet",
	"stream.arrow", "legacy.bin", "wrapped.arrow", "ray.arrow", "feather.arrow", "polars.arrow", "saved/data-00000-of-00001.arrow",
}

func probeOf(name string) format.Probe {
	switch filepath.Ext(name) {
	case ".parquet":
		return parquet.Probe
	case ".npy":
		return nparray.Probe
	}
	return arrowformat.Probe
}

func readTestdata(tb testing.TB, name string) []byte {
	data, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		tb.Fatal(err)
	}
	return data
}

func openBytes(tb testing.TB, name string, data []byte) (*dataset.Dataset, error) {
	name = filepath.Base(name)
	return formattest.Open(tb, probeOf(name), formattest.Defaults(), storagetest.Memory(tb, map[string][]byte{name: data}).File(name))
}

func openTestdata(t *testing.T, name string) *dataset.Dataset {
	d, err := openBytes(t, name, readTestdata(t, name))
	if err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	return d
}

func TestFilesOfRealWritersOpen(t *testing.T) {
	for _, name := range append([]string{"matrix.npy", "fortran.npy"}, tableFiles...) {
		d := openTestdata(t, name)
		if got := datasettest.IDs(t, d); !slices.EqualFunc(got, writtenRows, slices.Equal) || d.Shards[0].Problem != "" {
			t.Errorf("%s has %v (%s)", name, got, d.Shards[0].Problem)
		}
	}
}

// libraryRows returns a batch for each row of a file, as pyarrow read it if it is Parquet, and else as arrow-go does.
func libraryRows(t *testing.T, name string) (rows []arrow.RecordBatch) {
	data := readTestdata(t, strings.Replace(name, ".parquet", ".expected", 1))
	var reader interface {
		Read() (arrow.RecordBatch, error)
	}
	var err error
	if bytes.HasPrefix(data, []byte("ARROW1")) {
		reader, err = ipc.NewFileReader(bytes.NewReader(data))
	} else {
		reader, err = ipc.NewReader(bytes.NewReader(data))
	}
	for len(rows) < len(writtenRows) && err == nil {
		var batch arrow.RecordBatch
		if batch, err = reader.Read(); err == nil {
			rows = append(rows, eachRow(batch)...)
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	return rows
}

func eachRow(batch arrow.RecordBatch) (rows []arrow.RecordBatch) {
	for i := range batch.NumRows() {
		rows = append(rows, batch.NewSlice(i, i+1))
	}
	return rows
}

func TestAnyRunOfRowsHasTheColumnsThatTheLibraryReads(t *testing.T) {
	for _, name := range tableFiles {
		shard, want := openTestdata(t, name).Shards[0], libraryRows(t, name)
		for first := range int64(len(want)) {
			for end := first + 1; end <= int64(len(want)); end++ {
				var got []arrow.RecordBatch
				err := shard.Records(t.Context(), dataset.Run{First: first, End: end}, nil, func(batch arrow.RecordBatch) error {
					got = append(got, eachRow(batch)...)
					return nil
				})
				if err != nil || len(got) != int(end-first) {
					t.Fatalf("%s, rows %d to %d: %d rows (%v)", name, first, end, len(got), err)
				}
				for i, row := range got {
					expectRow(t, fmt.Sprintf("%s, row %d of %d to %d", name, i, first, end), row, want[int(first)+i])
				}
			}
		}
	}
}

func expectRow(t *testing.T, where string, got, want arrow.RecordBatch) {
	for i, column := range want.Columns() {
		// Equal dictionary columns may have different dictionaries.
		same := array.Equal(got.Column(i), column) || column.DataType().ID() == arrow.DICTIONARY && got.Column(i).ValueStr(0) == column.ValueStr(0)
		if !same || got.ColumnName(i) != want.ColumnName(i) || !arrow.TypeEqual(got.Column(i).DataType(), column.DataType()) {
			t.Fatalf("%s: %s is %v of %s, want %v of %s", where, want.ColumnName(i), got.Column(i), got.Column(i).DataType(), column, column.DataType())
		}
	}
}

func TestOtherColumnsAsJSONAndAsValues(t *testing.T) {
	for _, name := range []string{"pyarrow.parquet", "feather.arrow"} {
		d := openTestdata(t, name)
		shard := d.Shards[0]
		shard.Partitions = []dataset.Partition{{Name: "source", Value: "web"}, {Name: "text", Value: "hidden by the stored column"}}
		objects, err := dataset.OtherColumnsJSON(t.Context(), []dataset.Sample{d.Find(4, 0, 0), d.Find(0, 0, 0), d.Find(4, 0, 0)})
		want := `{"text":"héllo","large":["a"],"class":"web","bytes":"/w==","hash":"YWJj","good":true,"small":-1,"short":65535,` +
			`"huge":18446744073709551615,"score":0.5,"price":"-12.34","day":"2024-03-09","time":"2024-03-09T02:02:03+01:00","nothing":null,"fixed":[1,2],` +
			`"grid":[[1],[],null,[2,null]],"messages":[{"role":"user","parts":["a",null]},null,{"role":null,"parts":[]}],` +
			`"meta":{"a":1,"b":{"c":"x"}},"map":[{"key":"a","value":1}],"source":"web"}`
		if err != nil || string(objects[1]) != want || !bytes.Equal(objects[0], objects[2]) {
			t.Errorf("%s (%v):\n got %s\nwant %s", name, err, objects, want)
		}

		text := func(s string) dataset.Value { return dataset.Value{Kind: dataset.String, Text: s} }
		for column, want := range map[string][]dataset.Value{
			"class": {{}, text("code")}, "source": {text("web"), text("web")}, "absent": {{}, {}}, "nothing": {{}, {}}, "day": {{}, text("2024-03-09")},
			"small": {{}, {Kind: dataset.Integer, Int: 2, Float: 2}}, "score": {{}, {Kind: dataset.Real, Float: -1e300}}, "good": {{}, {Kind: dataset.Boolean}},
		} {
			var got []dataset.Value
			err := shard.EachValue(t.Context(), column, dataset.Run{First: 1, End: 3}, func(_ int64, value dataset.Value) { got = append(got, value) })
			if err != nil || !slices.Equal(got, want) {
				t.Errorf("%s: %s is %v, want %v (%v)", name, column, got, want, err)
			}
		}
	}
}

// readAllColumns reads whatever opens. An error is fine, but not a panic.
func readAllColumns(t *testing.T, name string, data []byte) {
	d, err := openBytes(t, name, data)
	if err != nil {
		return
	}
	err = d.Shards[0].Records(t.Context(), dataset.Run{End: min(d.Len(), 100)}, nil, func(batch arrow.RecordBatch) error {
		for i := range int(batch.NumRows()) {
			dataset.AppendRowJSON(nil, batch, i)
		}
		return nil
	})
	if strings.Contains(fmt.Sprint(err), "unexpected failure") {
		t.Fatalf("%s: %v", name, err)
	}
}

func TestDamageToOtherColumns(t *testing.T) {
	const stride = 5 // Fuzzing tries the bytes between.
	for _, name := range []string{"version2.parquet", "stream.arrow", "polars.arrow"} {
		good := readTestdata(t, name)
		for i := 0; i < len(good); i += stride {
			data := slices.Clone(good)
			data[i] ^= []byte{0x01, 0x7f, 0xff}[i%3]
			readAllColumns(t, name, data)
		}
	}
}

func FuzzOtherColumns(f *testing.F) {
	for _, name := range tableFiles {
		f.Add(strings.HasSuffix(name, ".parquet"), readTestdata(f, name))
	}
	f.Fuzz(func(t *testing.T, isParquet bool, data []byte) {
		readAllColumns(t, map[bool]string{true: "data.parquet", false: "data.arrow"}[isParquet], data)
	})
}

func TestRealWritersFilesCutAtEveryByte(t *testing.T) {
	for _, name := range []string{"polars.arrow", "legacy.bin", "wrapped.arrow", "ray.arrow"} {
		whole := formattest.Case{Files: formattest.Files{"data.arrow": readTestdata(t, name)}, Open: "data.arrow", Want: writtenRows}
		formattest.CutEverywhere(t, arrowformat.Probe, whole, "data.arrow")
	}
}
