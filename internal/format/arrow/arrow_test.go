package arrow

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"laltweb/internal/dataset/datasettest"
	"laltweb/internal/format/columnar/columnartest"
	"laltweb/internal/tensor"
)

var (
	files    = columnartest.Format{Probe: Probe, Name: "data.arrow"}
	types    = arrow.PrimitiveTypes
	int32s   = arrow.ListOf(types.Int32)
	someRows = [][]int64{{7, 9}, nil, {4}, {}, {1, 2, 3}, {5}}
)

type column struct {
	name   string
	values arrow.Array
}

// newColumn takes rows as JSON text, or as anything that marshals to it.
func newColumn(tb testing.TB, name string, dtype arrow.DataType, rows any) column {
	text, ok := rows.(string)
	if !ok {
		encoded, _ := json.Marshal(rows)
		text = string(encoded)
	}
	values, _, err := array.FromJSON(memory.DefaultAllocator, dtype, strings.NewReader(text))
	if err != nil {
		tb.Fatal(err)
	}
	return column{name, values}
}

type writer struct {
	framed    bool
	batchRows int64
	options   []ipc.Option
}

func (w writer) write(tb testing.TB, columns ...column) []byte {
	var fields []arrow.Field
	var arrays []arrow.Array
	for _, c := range columns {
		fields, arrays = append(fields, arrow.Field{Name: c.name, Type: c.values.DataType(), Nullable: true}), append(arrays, c.values)
	}
	all := array.NewRecordBatch(arrow.NewSchema(fields, nil), arrays, int64(arrays[0].Len()))
	var out bytes.Buffer
	var sink interface {
		Write(arrow.RecordBatch) error
		Close() error
	}
	options := append([]ipc.Option{ipc.WithSchema(all.Schema())}, w.options...)
	if sink = ipc.NewWriter(&out, options...); w.framed {
		sink, _ = ipc.NewFileWriter(&out, options...)
	}
	for from, step := int64(0), cmp.Or(w.batchRows, all.NumRows()); from < all.NumRows(); from += step {
		if err := sink.Write(all.NewSlice(from, min(from+step, all.NumRows()))); err != nil {
			tb.Fatal(err)
		}
	}
	if err := sink.Close(); err != nil {
		tb.Fatal(err)
	}
	return out.Bytes()
}

func TestListsTypesAndCompression(t *testing.T) {
	lists := []func(arrow.DataType) arrow.DataType{
		func(t arrow.DataType) arrow.DataType { return arrow.ListOf(t) },
		func(t arrow.DataType) arrow.DataType { return arrow.LargeListOf(t) },
		func(t arrow.DataType) arrow.DataType { return arrow.ListViewOf(t) },
		func(t arrow.DataType) arrow.DataType { return arrow.LargeListViewOf(t) },
		func(t arrow.DataType) arrow.DataType { return arrow.FixedSizeListOf(3, t) },
	}
	codecs := [][]ipc.Option{nil, {ipc.WithLZ4()}, {ipc.WithZstd()}, {ipc.WithZstd(), ipc.WithMinSpaceSavings(0.5)}}
	integers := []arrow.DataType{types.Int8, types.Uint8, types.Int16, types.Uint16, types.Int32, types.Uint32, types.Int64, types.Uint64}
	masks := []arrow.DataType{types.Int8, types.Float64, arrow.FixedWidthTypes.Boolean}
	for i := range len(lists) * len(integers) {
		list, integer, mask := lists[i%len(lists)], integers[i%len(integers)], masks[i%len(masks)]
		rows := columnartest.Rows(uint64(i), 40, 30)
		for k, row := range rows {
			if list(integer).ID() == arrow.FIXED_SIZE_LIST && row != nil {
				rows[k] = append(row, 1, 2, 3)[:3]
			}
		}
		var attention any = columnartest.Map(rows, columnartest.Mask)
		if mask.ID() == arrow.BOOL {
			attention = columnartest.Map(rows, func(id int64) bool { return columnartest.Mask(id) == 1 })
		}
		w := writer{framed: i%2 == 0, batchRows: 17}
		if strings.HasSuffix(list(integer).Name(), "view") {
			w.batchRows = 0 // arrow-go cannot write a slice of a list view.
		}
		for codec, options := range codecs {
			w.options = options
			t.Run(fmt.Sprint(list(integer), codec), func(t *testing.T) {
				d := files.Expect(t, w.write(t,
					newColumn(t, "attention_mask", arrow.ListOf(mask), attention),
					newColumn(t, "input_ids", list(integer), rows),
					newColumn(t, "labels", list(types.Int64), columnartest.Map(rows, columnartest.Label))), rows, "")
				columnartest.ExpectExtras(t, d)
				if got := d.Shards[0].DType.String(); got != integer.Name() {
					t.Errorf("the type is %s", got)
				}
			})
		}
	}
}

func TestOtherColumnsAreSteppedOver(t *testing.T) {
	text := arrow.BinaryTypes.String
	long := `"a string too long to sit inside its view"`
	members := []arrow.Field{{Name: "a", Type: types.Int8}, {Name: "b", Type: text}}
	others := []column{
		newColumn(t, "text", text, `["a", null]`),
		newColumn(t, "view", arrow.BinaryTypes.StringView, `[`+long+`,`+long+`]`),
		newColumn(t, "nothing", arrow.Null, `[null, null]`),
		newColumn(t, "class", &arrow.DictionaryType{IndexType: types.Int8, ValueType: text}, `["a", "b"]`),
		newColumn(t, "messages", arrow.ListOf(arrow.StructOf(members...)), `[[{"a": 1, "b": "x"}], []]`),
		newColumn(t, "map", arrow.MapOf(text, types.Int8), `[[{"key": "a", "value": 1}], []]`),
		newColumn(t, "runs", arrow.RunEndEncodedOf(types.Int32, text), `["a", "a"]`),
		newColumn(t, "sparse", arrow.SparseUnionOf(members, []arrow.UnionTypeCode{0, 1}), `[[0, 1], [1, "x"]]`),
		newColumn(t, "dense", arrow.DenseUnionOf(members, []arrow.UnionTypeCode{0, 1}), `[[0, 1], [1, "x"]]`),
	}
	rows := [][]int64{{1, 2}, {3}}
	for i := range len(others) + 1 {
		files.Expect(t, writer{}.write(t, slices.Insert(slices.Clone(others), i, newColumn(t, "input_ids", int32s, rows))...), rows, "")
	}
	data := writer{}.write(t, append(others, newColumn(t, "token_ids", int32s, rows))...)
	files.ExpectFailure(t, data, "input_ids", `no column "input_ids"`, `--column to one that holds lists of integers: "token_ids"`)
	files.ExpectFailure(t, data, "class", `"class" holds text`, "--column")
	files.ExpectFailure(t, writer{}.write(t, others[0]), "input_ids", `"text" holds text`, "not tokenized")
	if d, err := files.Open(t, data, "token_ids"); err != nil || d.Len() != 2 {
		t.Errorf("with --column: %v", err)
	}
}

func TestViewsMayOverlapAndNullRowsMayCoverValues(t *testing.T) {
	buffer := func(values ...int32) *memory.Buffer { return memory.NewBufferBytes(tensor.Bytes(values)) }
	values := []arrow.ArrayData{newColumn(t, "", types.Int32, `[10, 11, 12, 13, 14]`).values.Data()}
	secondIsNull := buffer(0b1101)
	views := array.NewData(arrow.ListViewOf(types.Int32), 4, []*memory.Buffer{secondIsNull, buffer(3, 0, 0, 1), buffer(2, 4, 3, 1)}, values, 1, 0)
	files.Expect(t, writer{}.write(t, column{"input_ids", array.MakeFromData(views)}), [][]int64{{13, 14}, nil, {10, 11, 12}, {11}}, "")
	list := array.NewData(int32s, 4, []*memory.Buffer{secondIsNull, buffer(0, 1, 3, 4, 5)}, values, 1, 0)
	d := files.Expect(t, writer{}.write(t, column{"input_ids", array.MakeFromData(list)}), [][]int64{{10}, nil, {13}, {14}}, "")
	if got := d.Shards[0].Assumed; !slices.Equal(got, []string{"null rows are empty samples"}) {
		t.Errorf("assumed %q", got)
	}
}

func TestNullInsideAList(t *testing.T) {
	data := writer{batchRows: 2}.write(t, newColumn(t, "input_ids", int32s, `[[1], [2], [3], [4, null], [5]]`))
	files.Expect(t, data, [][]int64{{1}, {2}, {3}}, "from sample 3 on")
}

func TestLabelsThatDoNotFitAreLeftOut(t *testing.T) {
	rows := [][]int64{{1}, {2, 3}, {4}}
	for reason, labels := range map[string]column{
		"it holds one int64 a row":  newColumn(t, "labels", types.Int64, `[0, 1, 0]`),
		"it holds lists of float32": newColumn(t, "labels", arrow.ListOf(types.Float32), rows),
		"its lists are not as long as the ids', so they are another sequence, such as a translation's target": newColumn(
			t, "labels", int32s, `[[5, 6, 7, 8], [9], [5, 5, 5, 5, 5]]`),
		"a list holds a null": newColumn(t, "labels", int32s, `[[1], [2, 3], [null]]`),
	} {
		shard := files.Expect(t, writer{batchRows: 1}.write(t, newColumn(t, "input_ids", int32s, rows), labels), rows, "").Shards[0]
		if want := []string{`column "labels" is left out: ` + reason}; shard.Labels.Source != nil || !slices.Equal(shard.Assumed, want) {
			t.Errorf("assumed %q, want %q", shard.Assumed, want)
		}
	}
}

func TestOffsetIsTheTokensPlaceInTheFile(t *testing.T) {
	ids := newColumn(t, "input_ids", int32s, someRows)
	data := writer{batchRows: 2}.write(t, ids)
	sample := files.Expect(t, data, someRows, "").Find(4, 0, 9)
	if want := bytes.LastIndex(data, datasettest.Encode(tensor.Int32, someRows[4]...)); sample.Offset() != int64(want) {
		t.Errorf("the offset is %d, want %d", sample.Offset(), want)
	}
	if sample = files.Expect(t, writer{options: []ipc.Option{ipc.WithZstd()}}.write(t, ids), someRows, "").Find(4, 0, 9); sample.Offset() != -1 {
		t.Errorf("compressed tokens have the offset %d", sample.Offset())
	}
}

func TestCutAtEveryByte(t *testing.T) {
	for _, framed := range []bool{false, true} {
		data := writer{framed: framed, batchRows: 2}.write(t, newColumn(t, "input_ids", int32s, someRows))
		var seen []int64
		for size := range data {
			d, err := files.Open(t, data[:size], "input_ids")
			if err != nil && seen == nil {
				continue
			} else if err != nil {
				t.Fatalf("cut to %d bytes: %v", size, err)
			}
			files.Expect(t, data[:size], someRows[:d.Len()], "nothing can be read from")
			seen = append(seen, d.Len())
		}
		if seen = slices.Compact(seen); !slices.Equal(seen, []int64{0, 2, 4, 6}) {
			t.Errorf("longer and longer cuts have %v samples", seen)
		}
	}
}

func TestDamage(t *testing.T) {
	rows := [][]int64{{1}, {2}, {3}, slices.Repeat([]int64{4}, 76)}
	ids := newColumn(t, "input_ids", int32s, rows)
	plain, packed := writer{batchRows: 2}.write(t, ids), writer{batchRows: 2, options: []ipc.Option{ipc.WithZstd()}}.write(t, ids)
	i32, i64 := func(v ...int64) []byte { return datasettest.Encode(tensor.Int32, v...) }, func(v ...int64) []byte { return datasettest.Encode(tensor.Int64, v...) }
	const zstdMagic = "\x28\xb5\x2f\xfd"
	for _, c := range []struct {
		good, old, new []byte
		intact         int
		problem        string
	}{
		{plain, i32(0, 1, 77), i32(0, 1, 78), 3, "a row claims 77 values from value 1 on, but there are 77"},
		{plain, i32(0, 1, 77), i32(0, -1, 77), 2, "a row claims -1 values"},
		{plain, i64(77, 0), i64(99, 0), 2, "a buffer needs 396 bytes"},
		{plain, i64(77, 0), i64(1<<62, 0), 2, "it claims 4611686018427387904 values"},
		{plain, i32(-1, 0), i32(-1, 1<<30), 4, "it claims 1073741824 bytes of metadata"},
		{plain, i32(-1, 0), nil, 4, "no end-of-stream marker"},
		{packed, append(i64(308), zstdMagic...), append(i64(1<<40), zstdMagic...), 2, "claims to expand to 1099511627776 bytes"},
	} {
		at := bytes.LastIndex(c.good, c.old)
		if at < 0 {
			t.Fatalf("%s: nothing to damage", c.problem)
		}
		files.Expect(t, slices.Concat(c.good[:at], c.new, c.good[at+len(c.old):]), rows[:c.intact], c.problem)
	}

	if faults := files.Expect(t, slices.Concat(plain, plain), rows, "").Shards[0].Faults; len(faults) != 1 || faults[0].Code != "trailing_bytes" {
		t.Errorf("two streams in one file have the faults %v", faults)
	}
	files.ExpectFailure(t, nil, "input_ids", "0 bytes do not begin with an intact Arrow schema")
}

func TestSchemaThatClaimsBillionsOfFields(t *testing.T) {
	data := writer{}.write(t, newColumn(t, "input_ids", int32s, someRows))
	header, _ := rootOf(data[8:]).child(messageHeader)
	_, start := header.vector(schemaFields, 4)
	binary.LittleEndian.PutUint32(data[8+start-4:], 1<<31-1)
	files.ExpectFailure(t, data, "input_ids", "its metadata is corrupt")
}

func specimens(tb testing.TB) [][]byte {
	columns := []column{
		newColumn(tb, "input_ids", int32s, someRows),
		newColumn(tb, "labels", arrow.ListViewOf(types.Int64), someRows),
	}
	fixed := newColumn(tb, "input_ids", arrow.FixedSizeListOf(2, types.Uint16), `[[1, 2], null]`)
	return [][]byte{
		writer{}.write(tb, columns...),
		writer{options: []ipc.Option{ipc.WithZstd()}}.write(tb, columns[0]),
		writer{framed: true, options: []ipc.Option{ipc.WithLZ4()}}.write(tb, fixed),
	}
}

func TestDamageToEveryByte(t *testing.T) {
	for _, data := range specimens(t) {
		files.SurviveDamage(t, data)
	}
}

func FuzzOpen(f *testing.F) {
	for _, data := range specimens(f) {
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) { files.Survive(t, data) })
}
