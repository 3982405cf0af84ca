package streaming

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"

	"laltweb/internal/dataset"
	"laltweb/internal/dataset/datasettest"
	"laltweb/internal/format"
	"laltweb/internal/format/formattest"
	"laltweb/internal/tensor"
)

// pack writes strings as they are, and numbers in little-endian order.
func pack(parts ...any) (data []byte) {
	for _, part := range parts {
		if text, ok := part.(string); ok {
			part = []byte(text)
		}
		data, _ = binary.Append(data, binary.LittleEndian, part)
	}
	return data
}

// counted returns a row that starts with the size of each cell.
func counted(cells ...[]byte) []byte {
	var sizes []uint32
	for _, c := range cells {
		sizes = append(sizes, uint32(len(c)))
	}
	return pack(sizes, slices.Concat(cells...))
}

func shardOf(description string, rows ...[]byte) []byte {
	offsets := []uint32{uint32(4*(len(rows)+2) + len(description))}
	for i, row := range rows {
		offsets = append(offsets, offsets[i]+uint32(len(row)))
	}
	return pack(uint32(len(rows)), offsets, description, slices.Concat(rows...))
}

func compress(codec string, data []byte) []byte {
	var out bytes.Buffer
	var w io.WriteCloser
	switch codec {
	case "snappy":
		return snappy.Encode(nil, data)
	case "gz":
		w = gzip.NewWriter(&out)
	case "br":
		w = brotli.NewWriter(&out)
	default:
		w, _ = zstd.NewWriter(&out, zstd.WithEncoderLevel(zstd.SpeedFastest))
	}
	_, _ = w.Write(data)
	_ = w.Close()
	return out.Bytes()
}

const mdsFileName, chunkFileName = "shard.00000.mds", "chunk-0-0.bin"

// mds returns a set of one shard. Columns is "name encoding size" for each, with bars between.
func mds(columns, compression string, rows ...[]byte) formattest.Case {
	var names, encodings []string
	var sizes []json.RawMessage
	for c := range strings.SplitSeq(columns, "|") {
		parts := strings.Fields(c)
		names, encodings, sizes = append(names, parts[0]), append(encodings, parts[1]), append(sizes, []byte(parts[2]))
	}
	listed := map[string]any{"column_names": names, "column_encodings": encodings, "column_sizes": sizes, "format": "mds"}
	description, _ := json.Marshal(listed)
	name, data := mdsFileName, shardOf(string(description), rows...)
	listed["samples"], listed["raw_data"] = len(rows), map[string]any{"basename": name, "bytes": len(data)}
	if codec, _, _ := strings.Cut(compression, ":"); codec != "" {
		name, data = name+"."+codec, compress(codec, data)
		listed["compression"], listed["zip_data"] = compression, map[string]any{"basename": name, "bytes": len(data)}
	}
	index, _ := json.Marshal(map[string]any{"shards": []any{listed}})
	return formattest.Case{Files: formattest.Files{name: data, indexName: index}, Open: name}
}

const leaf = `{"type":null,"context":null,"children_spec":[]}`

func node(kind, keys string, children ...string) string {
	return fmt.Sprintf(`{"type":"builtins.%s","context":%q,"children_spec":[%s]}`, kind, keys, strings.Join(children, ","))
}

// litdata returns a set of one chunk. Config is added to that of index.json.
func litdata(config, leaves, tree string, rows ...[]byte) formattest.Case {
	name, data := chunkFileName, shardOf("", rows...)
	if strings.Contains(config, "zstd") {
		name, data = "chunk-0-0.zstd.bin", compress("zstd", data)
	}
	formats, _ := json.Marshal(strings.Fields(leaves))
	index := fmt.Sprintf(`{"chunks":[{"filename":%q,"chunk_size":%d,"dim":3}],"config":{%s,"data_format":%s,"data_spec":%q}}`,
		name, len(rows), config, formats, "[1, "+tree+"]")
	return formattest.Case{Files: formattest.Files{name: data, indexName: []byte(index)}, Open: name}
}

const tokensLoader, treeLoader = `"item_loader":"TokensLoader"`, `"item_loader":"PyTreeLoader"`

var want = [][]int64{{7, 900}, {5}}

func gives(c formattest.Case, ids, labels [][]int64) formattest.Case {
	c.Want, c.Labels = ids, labels
	return c
}

func withColumns(c formattest.Case, firstRow string) formattest.Case {
	c.Want, c.Check = want, func(t *testing.T, d *dataset.Dataset) {
		got, err := dataset.OtherColumnsJSON(t.Context(), []dataset.Sample{d.Find(0, 0, 0)})
		if err != nil || string(got[0]) != firstRow {
			t.Errorf("the other columns are %s: %v", got, err)
		}
	}
	return c
}

func changed(c formattest.Case, files formattest.Files, intact int, problem string) formattest.Case {
	c.Files, c.Want, c.Problem = files, c.Want[:intact], problem
	return c
}

func refused(c formattest.Case, err string) formattest.Case {
	c.Err = err
	return c
}

func plainMDS(compression string) formattest.Case {
	return gives(mds("tokens ndarray:uint16 null", compression, counted(pack("\x04\x02", []uint16{7, 900})), counted(pack("\x04\x01", uint16(5)))), want, nil)
}

func mixedMDS() formattest.Case {
	row := func(ids []byte, meta string) []byte {
		return pack([]uint32{uint32(len(ids)), uint32(len(meta)), 2, 3}, []float32{1, 2, 3, 4}, int64(42), ids, meta, "é", "\x80\x04.")
	}
	return withColumns(mds("grid ndarray:float32:2,2 16|id int 8|input_ids ndarray null|meta json null|text str null|x pkl null", "",
		row(pack("\x21\x08\x01\x02", []int32{7, 900}), `{"a": [1]}`), row(pack("\x21\x04\x01", int32(5)), `{"b": true}`),
	), `{"grid":[[1,2],[3,4]],"id":42,"meta":{"a":[1],"b":null},"text":"é","x":"gAQu"}`)
}

func turnsMDS() formattest.Case {
	turns := `[{"input_ids": [1], "labels": [2]}, {"input_ids": [3, 4], "labels": [5]}]`
	return gives(mds("turns json null", "", counted(pack(turns)), counted(pack(`[{"labels":[7],"input_ids":[6]}]`))),
		[][]int64{{1, 2, 3, 4, 5}, {6, 7}}, [][]int64{{-100, -100, -100, -100, 5}, {-100, 7}})
}

func TestMDS(t *testing.T) {
	plain, packed := plainMDS(""), plainMDS("zstd:7")
	data := plain.Files[mdsFileName]
	asBytes := func(dtype tensor.DType) formattest.Case {
		return gives(mds("tokens bytes null", "", counted(datasettest.Encode(dtype, want[0]...)), counted(datasettest.Encode(dtype, want[1]...))), want, nil)
	}
	typed, trailing := gives(asBytes(tensor.Uint16), [][]int64{{7, 0, 132, 3}, {5, 0}}, nil), plain
	typed.Set = func(s *format.Settings) { s.DType = tensor.Uint8 }
	trailing.Files, trailing.Fault = plain.Files.Patch(mdsFileName, len(data), []byte("xy")), "trailing_bytes: 2 bytes"
	answers := mds("input_ids bytes null|labels bytes null", "", counted(pack(int64(1)), pack([]int64{2, 3})))
	formattest.Run(t, Probe, map[string]formattest.Case{
		"plain": plain, "zstd": packed, "gzip": plainMDS("gz"), "Brotli": plainMDS("br"), "Snappy": plainMDS("snappy"),
		"many columns": mixedMDS(), "turns": turnsMDS(),
		"bytes of int64": asBytes(tensor.Int64), "bytes of int32": asBytes(tensor.Int32), "bytes of uint16": asBytes(tensor.Uint16),
		"bytes with --dtype":  typed,
		"ids as JSON":         gives(mds("input_ids json null", "", counted(pack("[7, 900]")), counted(pack("[5]"))), want, nil),
		"a fixed shape":       gives(mds("tokens ndarray:uint8:2 2", "", []byte{1, 2}, []byte{3, 4}), [][]int64{{1, 2}, {3, 4}}, nil),
		"prompts and answers": gives(answers, [][]int64{{1, 2, 3}}, [][]int64{{-100, 2, 3}}),
		"no index":            changed(packed, packed.Files.With(indexName, nil), 2, ""),
		"trailing bytes":      trailing,

		"cut":             changed(plain, plain.Files.Cut(mdsFileName, len(data)-1), 1, fmt.Sprintf("from sample 1 on: the offsets call for %d bytes", len(data))),
		"offsets go back": changed(plain, plain.Files.Patch(mdsFileName, 12, pack(uint32(9))), 1, "the offsets are corrupt"),
		"a wrong length":  changed(plain, plain.Files.Patch(mdsFileName, len(data)-13, []byte{3}), 0, "its 4 bytes are not uint16 values in the shape [3]"),
		"a wrong size":    changed(plain, plain.Files.Patch(mdsFileName, len(data)-18, []byte{7}), 0, "its columns need 11 bytes, but it has 10"),
		"another run's index": changed(plain, plain.Files.With(indexName, bytes.Replace(plain.Files[indexName], []byte(`"samples":2`), []byte(`"samples":9`), 1)),
			2, "it has 2 samples, but index.json says 9"),

		"a huge count":    refused(changed(plain, plain.Files.Patch(mdsFileName, 3, []byte{0xff}), 0, ""), "the header is corrupt"),
		"a corrupt index": refused(changed(plain, plain.Files.Cut(indexName, 9), 0, ""), "index.json is not as MDS or litdata writes it"),
		"pickled ids":     refused(mds("tokens pkl null", "", counted(pack("\x80\x04."))), "pickles are never run"),
		"raw text":        refused(mds("text str null", "", counted(pack("a"))), "probably not tokenized"),
	})
}

func TestMDSLengthsAreToldFromSizesAtEachWidthOfShape(t *testing.T) {
	var rows [][]byte
	var ids [][]int64
	for _, n := range []int{3, 1, 255, 256, 257, 65535, 65536, 2} {
		shape := pack("\x04", uint8(n))
		if n >= 1<<16 {
			shape = pack("\x06", uint32(n))
		} else if n >= 1<<8 {
			shape = pack("\x05", uint16(n))
		}
		rows, ids = append(rows, counted(pack(shape, bytes.Repeat([]byte{9}, n)))), append(ids, slices.Repeat([]int64{9}, n))
	}
	formattest.Run(t, Probe, map[string]formattest.Case{"uint8": gives(mds("tokens ndarray:uint8 null", "", rows...), ids, nil)})
}

func bareTokens(config string) formattest.Case {
	return gives(litdata(config, "no_header_tensor:16", leaf, pack([]int32{7, 900}), pack(int32(5))), want, nil)
}

func nestedLitdata() formattest.Case {
	row := func(ids ...uint16) []byte {
		return counted(pack(ids), pack("web"), pack(true), pack(0.5), pack(int64(1)), pack(int64(2)))
	}
	tree := node("dict", `["tokens","meta","pair"]`, leaf, node("dict", `["source","ok","score"]`, leaf, leaf, leaf), node("list", "null", leaf, leaf))
	return withColumns(litdata(treeLoader, "no_header_numpy:5 str bool float int int", tree, row(7, 900), row(5)),
		`{"meta.source":"web","meta.ok":true,"meta.score":0.5,"pair":[1,2]}`)
}

func TestLitdata(t *testing.T) {
	plain := bareTokens(tokensLoader)
	matrix := func(order binary.ByteOrder, ids ...int32) []byte {
		header, _ := binary.Append(nil, order, []uint32{16, 2, 1, uint32(len(ids))})
		return counted(pack(header, ids))
	}
	tensors := func(order binary.ByteOrder) formattest.Case {
		return gives(litdata(treeLoader, "tensor", leaf, matrix(order, 7, 900), matrix(order, 5)), want, nil)
	}
	formattest.Run(t, Probe, map[string]formattest.Case{
		"bare tokens": plain, "zstd": bareTokens(tokensLoader + `,"compression":"zstd"`), "before item_loader": bareTokens(`"compression":null`),
		"nested": nestedLitdata(), "big-endian headers": tensors(binary.BigEndian), "little-endian headers": tensors(binary.LittleEndian),
		"a lone tensor": gives(litdata(treeLoader, "no_header_tensor:18", leaf, counted(pack([]int64{7, 900})), counted(pack(int64(5)))), want, nil),
		"a Python list": gives(litdata(treeLoader, "int int", node("list", "null", leaf, leaf), counted(pack(int64(7)), pack(int64(900)))), want[:1], nil),

		"half a token": changed(plain, plain.Files.Patch(chunkFileName, 12, pack(uint32(26))), 1, "its 2 bytes are not int32 values"),
		"no index":     refused(changed(plain, plain.Files.With(indexName, nil), 0, ""), "index.json, which has its types, is missing"),
		"pickled":      refused(litdata(treeLoader, "pickle", leaf, counted(pack("\x80\x04."))), "pickles are never run"),
		"encrypted":    refused(bareTokens(tokensLoader+`,"encryption":{"algorithm":"fernet"}`), "it is encrypted"),
		"a wrong tree": refused(litdata(treeLoader, "int int", leaf), "data_format has 2 values, but data_spec has 1"),
	})
}

func TestCutEverywhere(t *testing.T) {
	for _, c := range []formattest.Case{plainMDS(""), plainMDS("zstd"), mixedMDS(), turnsMDS(), nestedLitdata(), bareTokens(tokensLoader + `,"compression":"zstd"`)} {
		formattest.CutEverywhere(t, Probe, c, c.Open)
		formattest.CutEverywhere(t, Probe, c, indexName)
	}
}

func FuzzMDS(f *testing.F) {
	formattest.Fuzz(f, Probe, plainMDS(""), plainMDS("gz"), mixedMDS(), turnsMDS())
}

func FuzzLitdata(f *testing.F) { formattest.Fuzz(f, Probe, bareTokens(tokensLoader), nestedLitdata()) }
