package parquet

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	"github.com/parquet-go/parquet-go/encoding"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	pq "github.com/parquet-go/parquet-go/format"

	"laltweb/internal/dataset"
	"laltweb/internal/dataset/datasettest"
	"laltweb/internal/format/columnar/columnartest"
	"laltweb/internal/tensor"
)

var files = columnartest.Format{Probe: Probe, Name: "data.parquet"}

// null stands for one inside a list.
const null = -1 << 40

func listOf(value parquet.Node) parquet.Node {
	return parquet.Optional(parquet.List(parquet.Optional(value)))
}

// write stores rows in every column of a schema: input_ids as they are, labels
// and attention_mask to match, and zeros in the rest.
func write(tb testing.TB, columns parquet.Group, rows [][]int64, options ...parquet.WriterOption) []byte {
	schema := parquet.NewSchema("test", columns)
	var out bytes.Buffer
	w := parquet.NewWriter(&out, append(options, schema)...)
	for _, ids := range rows {
		var row parquet.Row
		for _, path := range schema.Columns() {
			leaf, _ := schema.Lookup(path...)
			row = append(row, shred(path[0], leaf, ids)...)
		}
		if _, err := w.WriteRows([]parquet.Row{row}); err != nil {
			tb.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		tb.Fatal(err)
	}
	return out.Bytes()
}

func shred(name string, leaf parquet.LeafColumn, ids []int64) (values []parquet.Value) {
	kind, present := leaf.Node.Type().Kind(), leaf.MaxDefinitionLevel
	empty := present - 1
	if leaf.Node.Optional() {
		empty--
	}
	switch {
	case leaf.MaxRepetitionLevel != 1:
		return []parquet.Value{parquet.ZeroValue(kind).Level(0, present, leaf.ColumnIndex)}
	case ids == nil:
		return []parquet.Value{parquet.NullValue().Level(0, 0, leaf.ColumnIndex)}
	case len(ids) == 0:
		return []parquet.Value{parquet.NullValue().Level(0, empty, leaf.ColumnIndex)}
	}
	for i, id := range ids {
		switch name {
		case "labels":
			id = columnartest.Label(id)
		case "attention_mask":
			id = columnartest.Mask(id)
		}
		value, level := map[parquet.Kind]parquet.Value{
			parquet.Boolean: parquet.BooleanValue(id != 0), parquet.Int32: parquet.Int32Value(int32(id)), parquet.Int64: parquet.Int64Value(id),
			parquet.Double: parquet.DoubleValue(float64(id)), parquet.ByteArray: parquet.ByteArrayValue([]byte("x")),
		}[kind], present
		if id == null {
			value, level = parquet.NullValue(), present-1
		}
		values = append(values, value.Level(min(i, 1), level, leaf.ColumnIndex))
	}
	return values
}

func TestEncodingsAndCompression(t *testing.T) {
	codecs := []compress.Codec{&parquet.Uncompressed, &parquet.Snappy, &parquet.Gzip, &parquet.Brotli, &parquet.Zstd, &parquet.Lz4Raw}
	encodings := []encoding.Encoding{&parquet.Plain, &parquet.RLEDictionary, &parquet.DeltaBinaryPacked, &parquet.ByteStreamSplit}
	masks := []parquet.Node{
		parquet.Int(8), parquet.Leaf(parquet.BooleanType), parquet.Encoded(parquet.Leaf(parquet.BooleanType), &parquet.RLE),
		parquet.Encoded(parquet.Leaf(parquet.DoubleType), &parquet.RLEDictionary), parquet.Leaf(parquet.DoubleType),
	}
	for i := range 2 * len(codecs) * len(encodings) {
		version, codec, enc := 1+i%2, codecs[i/2%len(codecs)], encodings[i/2/len(codecs)]
		t.Run(fmt.Sprint(codec, enc, version), func(t *testing.T) {
			rows := columnartest.Rows(uint64(i), 60, 90)
			data := write(t, parquet.Group{
				"attention_mask": listOf(masks[i%len(masks)]),
				"chat":           parquet.List(parquet.Group{"role": parquet.String(), "turn": parquet.Int(32)}),
				"input_ids":      listOf(parquet.Encoded(parquet.Int(32), enc)),
				"key":            parquet.String(),
				"labels":         listOf(parquet.Encoded(parquet.Int(64), enc)),
			}, rows, parquet.Compression(codec), parquet.DataPageVersion(version), parquet.MaxRowsPerRowGroup(25), parquet.PageBufferSize(2000))
			columnartest.ExpectExtras(t, files.Expect(t, data, rows, ""))
		})
	}
}

func TestSpellingsOfAListAndIntegerTypes(t *testing.T) {
	for name, c := range map[string]struct {
		column parquet.Node
		edge   int64
	}{
		"int8":   {listOf(parquet.Int(8)), -128},
		"uint8":  {parquet.Optional(parquet.List(parquet.Uint(8))), 255},
		"int16":  {parquet.List(parquet.Optional(parquet.Int(16))), -32768},
		"uint16": {parquet.List(parquet.Uint(16)), 65535},
		"int32":  {parquet.Repeated(parquet.Leaf(parquet.Int32Type)), -1},
		"uint32": {listOf(parquet.Uint(32)), 1<<32 - 1},
		"int64":  {listOf(parquet.Leaf(parquet.Int64Type)), 1<<53 + 1},
		"uint64": {listOf(parquet.Uint(64)), 1 << 62},
	} {
		rows := [][]int64{{}, {c.edge, 1}, {}, {2}, {3}}
		shard := files.Expect(t, write(t, parquet.Group{"input_ids": c.column}, rows), rows, "").Shards[0]
		if shard.DType.String() != name || shard.Assumed != nil {
			t.Errorf("%s reads as %s, assuming %q", name, shard.DType, shard.Assumed)
		}
	}
	files.Expect(t, write(t, plainIDs, nil), nil, "")
}

func TestColumnsThatAreNotIDs(t *testing.T) {
	data := write(t, parquet.Group{
		"text": parquet.String(), "words": listOf(parquet.String()), "days": listOf(parquet.Date()), "count": parquet.Int(64),
		"nested": listOf(listOf(listOf(parquet.Int(32)))), "pairs": parquet.List(parquet.Group{"a": parquet.Int(32)}), "token_ids": listOf(parquet.Int(32)),
	}, [][]int64{{1}})
	for column, holds := range map[string]string{
		"input_ids": "no column", "text": "holds text", "words": "holds lists of text", "count": "holds one int64 a row",
		"nested": "holds nested lists of int32", "days": "not plain numbers", "pairs": "not plain numbers",
	} {
		files.ExpectFailure(t, data, column, holds, `set --column to one that holds lists of integers: "token_ids"`)
	}
}

var plainIDs = parquet.Group{"input_ids": listOf(parquet.Encoded(parquet.Int(32), &parquet.Plain))}

func TestNullInsideAList(t *testing.T) {
	rows := [][]int64{{1}, nil, {2, 3}, {4, null, 5}, {6}}
	d := files.Expect(t, write(t, plainIDs, rows), rows[:3], "from sample 3 on")
	if got := d.Shards[0].Assumed; !slices.Equal(got, []string{"null rows are empty samples"}) {
		t.Errorf("assumed %q", got)
	}
}

func TestPlainValuesHaveAPlaceInTheFile(t *testing.T) {
	rows := [][]int64{{1}, {71, 72, 73}}
	data := write(t, plainIDs, rows)
	sample := files.Expect(t, data, rows, "").Find(1, 0, 9)
	if want := bytes.Index(data, datasettest.Encode(tensor.Int32, rows[1]...)); sample.Offset() != int64(want) {
		t.Errorf("the offset is %d, want %d", sample.Offset(), want)
	}
}

// withFooter returns a file with its footer replaced.
func withFooter(body, footer []byte) []byte {
	return slices.Concat(body, footer, binary.LittleEndian.AppendUint32(nil, uint32(len(footer))), []byte(magic))
}

// edit returns a file whose pages or footer have been changed.
func edit(tb testing.TB, good []byte, change func(body []byte, footer *pq.FileMetaData)) []byte {
	end := len(good) - int(trailerSize)
	start := end - int(binary.LittleEndian.Uint32(good[end:]))
	var footer pq.FileMetaData
	if _, err := unmarshal(good[start:end], &footer); err != nil {
		tb.Fatal(err)
	}
	body := slices.Clone(good[:start])
	change(body, &footer)
	encoded, err := thrift.Marshal(&thrift.CompactProtocol{}, &footer)
	if err != nil {
		tb.Fatal(err)
	}
	return withFooter(body, encoded)
}

func TestDamageLeavesWhatPrecedesIt(t *testing.T) {
	rows := [][]int64{{1}, {2, 3}, {4}, {5, 6}, {7}}
	good := write(t, parquet.Group{"input_ids": listOf(parquet.Uint(16)), "labels": listOf(parquet.Int(64))}, rows, parquet.MaxRowsPerRowGroup(2))
	for problem, change := range map[string]func(body []byte, group *pq.RowGroup, ids *pq.ColumnMetaData){
		"its checksum does not match": func(body []byte, _ *pq.RowGroup, ids *pq.ColumnMetaData) {
			body[ids.DataPageOffset+ids.TotalCompressedSize-1]++
		},
		`"labels": the page at byte`: func(body []byte, g *pq.RowGroup, _ *pq.ColumnMetaData) {
			body[g.Columns[1].MetaData.DataPageOffset] = 0xff
		},
		"but the column has":              func(_ []byte, _ *pq.RowGroup, ids *pq.ColumnMetaData) { ids.TotalCompressedSize-- },
		"outside the column":              func(_ []byte, _ *pq.RowGroup, ids *pq.ColumnMetaData) { ids.DataPageOffset = 1 << 40 },
		"LZO, is not supported":           func(_ []byte, _ *pq.RowGroup, ids *pq.ColumnMetaData) { ids.Codec = pq.LZO },
		"but the schema says":             func(_ []byte, _ *pq.RowGroup, ids *pq.ColumnMetaData) { ids.Type = pq.Int64 },
		"2 rows, but the footer counts 3": func(_ []byte, g *pq.RowGroup, _ *pq.ColumnMetaData) { g.NumRows++ },
		"past the 1 rows":                 func(_ []byte, g *pq.RowGroup, _ *pq.ColumnMetaData) { g.NumRows-- },
		"it claims 1099511627776 rows":    func(_ []byte, g *pq.RowGroup, _ *pq.ColumnMetaData) { g.NumRows = 1 << 40 },
		"the row group lacks it":          func(_ []byte, g *pq.RowGroup, _ *pq.ColumnMetaData) { g.Columns = g.Columns[:1] },
	} {
		t.Run(problem, func(t *testing.T) {
			files.Expect(t, edit(t, good, func(body []byte, footer *pq.FileMetaData) {
				change(body, &footer.RowGroups[1], &footer.RowGroups[1].Columns[0].MetaData)
			}), rows[:2], problem)
		})
	}
	files.Expect(t, edit(t, good, func(_ []byte, f *pq.FileMetaData) { f.NumRows++ }), rows, "the footer counts 6 rows")
}

func TestBadFooters(t *testing.T) {
	good := write(t, plainIDs, [][]int64{{1, 2}})
	for size := range good {
		files.ExpectFailure(t, good[:size], "input_ids", "do not end in a Parquet footer")
	}
	const unknownStruct = 0xfc
	for message, data := range map[string][]byte{
		"claims 4294967295 bytes": []byte(magic + "\xff\xff\xff\xff" + magic),
		"encrypted":               []byte(encryptedMagic + "...." + encryptedMagic),
		"it is nested":            withFooter([]byte(magic), bytes.Repeat([]byte{unknownStruct}, 1<<20)),
		"not a tree":              edit(t, good, func(_ []byte, f *pq.FileMetaData) { f.Schema[1].NumChildren.V = 1 << 30 }),
	} {
		files.ExpectFailure(t, data, "input_ids", message)
	}
}

// withoutChecksums zeroes that field of each page header, so that damage gets past it.
func withoutChecksums(tb testing.TB, good []byte) []byte {
	return edit(tb, good, func(body []byte, footer *pq.FileMetaData) {
		last := footer.RowGroups[len(footer.RowGroups)-1]
		for at, end := int64(len(magic)), last.FileOffset+last.TotalCompressedSize; at < end; {
			var header pq.PageHeader
			size, err := unmarshal(body[at:], &header)
			if err != nil {
				tb.Fatal(err)
			}
			// A varint of zero may be as long as any other.
			crc := binary.AppendVarint(nil, int64(header.CRC))
			copy(body[at+int64(bytes.Index(body[at:], crc)):], append(bytes.Repeat([]byte{0x80}, len(crc)-1), 0))
			at += size + int64(header.CompressedPageSize)
		}
	})
}

func TestDamagedValuesFailWhenTheyAreRead(t *testing.T) {
	rows := [][]int64{{1, 2}, {3, 4, 5, 3, 4, 5, 3, 4}}
	columns := parquet.Group{"input_ids": listOf(parquet.Encoded(parquet.Int(32), &parquet.RLEDictionary))}
	data := edit(t, withoutChecksums(t, write(t, columns, rows, parquet.MaxRowsPerRowGroup(1))), func(body []byte, f *pq.FileMetaData) {
		body[f.RowGroups[1].FileOffset+f.RowGroups[1].TotalCompressedSize-1] = 0xff
	})
	d, err := files.Open(t, data, "input_ids")
	if err != nil {
		t.Fatal(err)
	}
	var reader dataset.Reader
	if err := reader.Read([]dataset.Sample{d.Find(0, 0, 9)}, dataset.Extras{}); err != nil {
		t.Error(err)
	}
	if err := reader.Read([]dataset.Sample{d.Find(1, 0, 9)}, dataset.Extras{}); !strings.Contains(fmt.Sprint(err), "beyond its dictionary of 3") {
		t.Errorf("the error is %v", err)
	}
}

func specimens(tb testing.TB) (all [][]byte) {
	rows := columnartest.Rows(1, 6, 12)
	codecs := []compress.Codec{&parquet.Uncompressed, &parquet.Snappy, &parquet.Lz4Raw, &parquet.Zstd}
	for i, enc := range []encoding.Encoding{&parquet.DeltaBinaryPacked, &parquet.RLEDictionary, &parquet.ByteStreamSplit, &parquet.Plain} {
		columns := parquet.Group{"input_ids": listOf(parquet.Encoded(parquet.Int(32), enc))}
		all = append(all, withoutChecksums(tb, write(tb, columns, rows, parquet.Compression(codecs[i]), parquet.DataPageVersion(2-i%2))))
		files.Expect(tb, all[i], rows, "")
	}
	return all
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
