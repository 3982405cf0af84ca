package arrow

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"laltweb/internal/dataset"
	"laltweb/internal/dataset/datasettest"
)

func otherColumns(t *testing.T, d *dataset.Dataset) string {
	objects, err := dataset.OtherColumnsJSON(t.Context(), datasettest.Read(t, d))
	if err != nil {
		t.Fatal(err)
	}
	return string(bytes.Join(objects, nil))
}

func TestDictionariesThatGrowOrAreReplaced(t *testing.T) {
	classes := &arrow.DictionaryType{IndexType: types.Int8, ValueType: arrow.BinaryTypes.String}
	schema := arrow.NewSchema([]arrow.Field{{Name: "input_ids", Type: int32s}, {Name: "c", Type: classes}}, nil)
	var out bytes.Buffer
	w := ipc.NewWriter(&out, ipc.WithSchema(schema), ipc.WithDictionaryDeltas(true))
	for _, values := range []string{`["a", "a"]`, `["a", "b"]`, `["c", "a"]`} {
		columns := []arrow.Array{newColumn(t, "", int32s, `[[1], [2]]`).values, newColumn(t, "", classes, values).values}
		if err := w.Write(array.NewRecordBatch(schema, columns, 2)); err != nil {
			t.Fatal(err)
		}
	}
	_ = w.Close()
	d := files.Expect(t, out.Bytes(), slices.Repeat([][]int64{{1}, {2}}, 3), "")
	if got, want := otherColumns(t, d), `{"c":"a"}{"c":"a"}{"c":"a"}{"c":"b"}{"c":"c"}{"c":"a"}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestColumnsWhoseRowsMayLieAnywhere(t *testing.T) {
	members := []arrow.Field{{Name: "a", Type: types.Int8}, {Name: "b", Type: arrow.BinaryTypes.String}}
	data := writer{}.write(t,
		newColumn(t, "runs", arrow.RunEndEncodedOf(types.Int32, arrow.BinaryTypes.String), `["a", "a"]`),
		newColumn(t, "union", arrow.DenseUnionOf(members, []arrow.UnionTypeCode{0, 1}), `[[0, 1], [1, "x"]]`),
		newColumn(t, "view", arrow.ListViewOf(types.Float64), `[null, ["NaN", 2]]`),
		newColumn(t, "input_ids", int32s, `[[1], [2]]`))
	got := otherColumns(t, files.Expect(t, data, [][]int64{{1}, {2}}, ""))
	if want := `{"runs":"a","union":[0,1],"view":null}{"runs":"a","union":[1,"x"],"view":[null,2]}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestRowsThatWrapSeveralLists(t *testing.T) {
	nested := arrow.ListOf(int32s)
	files.Expect(t, writer{}.write(t, newColumn(t, "input_ids", nested, `[[[1, 2]], [[3], [4]]]`)), [][]int64{{1, 2}}, "several lists")
	files.ExpectFailure(t, writer{}.write(t, newColumn(t, "input_ids", nested, `[[[3], [4]]]`)), "", "several lists")

	// Qwen's vision models have three lists of positions a row.
	data := writer{}.write(t, newColumn(t, "input_ids", int32s, `[[1]]`), newColumn(t, "position_ids", nested, `[[[0], [0], [0]]]`))
	if shard := files.Expect(t, data, [][]int64{{1}}, "").Shards[0]; shard.Faults != nil || !strings.Contains(shard.Assumed[0], "is left out") {
		t.Errorf("the faults are %v, and the notes %q", shard.Faults, shard.Assumed)
	}
}

func TestMisfitAfterTheFirstBatchAndDamageToOneSide(t *testing.T) {
	rows := [][]int64{{1}, {2, 3}, {4}}
	data := writer{batchRows: 1}.write(t, newColumn(t, "input_ids", int32s, rows), newColumn(t, "labels", int32s, `[[1], [2], [4]]`))
	d := files.Expect(t, data, rows, "")
	if samples := datasettest.Read(t, d); !slices.Equal(d.Shards[0].Mask.Misfits, []dataset.Run{{First: 1, End: 2}}) || samples[2].Labels[0] != 4 {
		t.Errorf("the misfits are %v, and the last labels %v", d.Shards[0].Mask.Misfits, samples[2].Labels)
	}

	data = writer{}.write(t, newColumn(t, "chosen_ids", int32s, rows), newColumn(t, "rejected_ids", int32s, `[[5], [null], [6]]`))
	if d = files.Expect(t, data, rows[:1], `column "rejected_ids": a list holds a null`); d.Partner.Len() != 1 {
		t.Errorf("the partner has %d samples", d.Partner.Len())
	}
}

func TestDecimalThatClaimsBillionsOfDigits(t *testing.T) {
	const precision = 29
	price := newColumn(t, "price", &arrow.Decimal128Type{Precision: precision, Scale: 2}, `["1.25"]`)
	data := writer{}.write(t, newColumn(t, "input_ids", int32s, `[[1]]`), price)
	data = bytes.Replace(data, []byte{precision, 0, 0, 0}, []byte{0xfe, 0xff, 0xff, 0x7f}, 1)
	_, err := dataset.OtherColumnsJSON(t.Context(), datasettest.Read(t, files.Expect(t, data, [][]int64{{1}}, "")))
	if err == nil || !strings.Contains(err.Error(), `column "price"`) {
		t.Errorf("the error is %v", err)
	}
}
