package catalog_test

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/parquet-go/parquet-go"
	"google.golang.org/protobuf/encoding/protowire"

	"laltweb/internal/format/lalt/lalttest"
	"laltweb/internal/npy"
	"laltweb/internal/tensor"
)

// A specimen is the files of one folder, by slash-separated path.
type specimen map[string][]byte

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

func field(number protowire.Number, parts ...any) []byte {
	return protowire.AppendBytes(protowire.AppendTag(nil, number, protowire.BytesType), pack(parts...))
}

func gzipped(data []byte) []byte {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write(data)
	_ = w.Close()
	return out.Bytes()
}

// Every specimen holds these ids, as three documents that end in 2. The last repeats the first.
var (
	specimenIDs  = []uint16{20, 21, 22, 2, 30, 2, 20, 21, 22, 2}
	specimenRows = [][]int64{{20, 21, 22, 2}, {30, 2}, {20, 21, 22, 2}}
	specimenMask = []byte{0, 1, 1, 1, 0, 0, 0, 1, 1, 1}
)

// eachPiece joins what line makes of a vocabulary of 32 pieces.
func eachPiece(separator string, line func(id int, piece string) string) string {
	var lines []string
	for id, piece := range slices.Concat([]string{"<unk>", "<s>", "</s>"}, strings.Split("abcdefghijklmnopqrstuvwxyzABC", "")) {
		lines = append(lines, line(id, piece))
	}
	return strings.Join(lines, separator)
}

func pieceMap() string {
	return "{" + eachPiece(",", func(id int, piece string) string { return fmt.Sprintf("%q:%d", piece, id) }) + "}"
}

func tokenizerSpecimens() map[string]specimen {
	all := map[string]specimen{
		"sentencepiece": {"sp.model": pack(eachPiece("", func(id int, piece string) string {
			return string(field(1, field(1, piece), "\x15\x00\x00\x00\x00\x18", []byte{2, 3, 3, 1}[min(id, 3)]))
		}), field(2, "\x18\x01"), field(3, field(1, "identity")))},
		"piece list": {"sp.vocab": pack(eachPiece("", func(_ int, piece string) string { return piece + "\t0\n" }))},
		"tokenizer.json": {
			"tokenizer.json":        pack(`{"added_tokens":[],"decoder":{"type":"ByteLevel"},"model":{"type":"BPE","vocab":`, pieceMap(), "}}"),
			"tokenizer_config.json": pack(`{"eos_token":"</s>","pad_token":"<unk>"}`),
		},
		"renamed tokenizer.json": {"mine.json": pack(`{"added_tokens":[],"decoder":{"type":"ByteLevel"},"model":{"type":"BPE","vocab":`, pieceMap(), "}}")},
		"vocab.json":             {"vocab.json": pack(pieceMap())},
		"tiktoken": {"ranks.tiktoken": pack(eachPiece("", func(id int, piece string) string {
			return fmt.Sprintln(base64.StdEncoding.EncodeToString([]byte(piece)), id)
		}))},
		"llm.c tokenizer": {"gpt2_tokenizer.bin": pack([256]int32{20240328, 2, 32, 2},
			eachPiece("", func(_ int, piece string) string { return string(pack(byte(len(piece)), piece)) }))},
		"meta.pkl": {"meta.pkl": pack("\x80\x04}\x8c\x04itos}(",
			eachPiece("", func(id int, piece string) string { return string(pack("K", byte(id), "\x8c", byte(len(piece)), piece)) }), "us.")},
	}
	for _, files := range all {
		files["train.bin"] = pack(specimenIDs)
	}
	return all
}

func arrowSpecimen(t *testing.T) []byte {
	list := arrow.ListOf(arrow.PrimitiveTypes.Int32)
	schema := arrow.NewSchema([]arrow.Field{{Name: "input_ids", Type: list}, {Name: "labels", Type: list}}, nil)
	var out bytes.Buffer
	w := ipc.NewWriter(&out, ipc.WithSchema(schema))
	for _, row := range specimenRows {
		ids := strings.ReplaceAll(fmt.Sprint(row), " ", ",")
		batch, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema, strings.NewReader(`[{"input_ids":`+ids+`,"labels":`+ids+`}]`))
		if err != nil || w.Write(batch) != nil {
			t.Fatal("cannot write Arrow:", err)
		}
	}
	_ = w.Close()
	return out.Bytes()
}

func parquetSpecimen(t *testing.T) []byte {
	type row struct {
		IDs    []int64 `parquet:"input_ids,list"`
		Labels []int64 `parquet:"labels,list"`
	}
	var rows []row
	for _, ids := range specimenRows {
		rows = append(rows, row{ids, ids})
	}
	var out bytes.Buffer
	if err := parquet.Write(&out, rows, parquet.MaxRowsPerRowGroup(2), parquet.Compression(&parquet.Snappy)); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func tokenSpecimens(t *testing.T) map[string]specimen {
	ids := pack(specimenIDs)
	mappedIndex := func(code byte, width int64) []byte {
		return pack("MMIDIDX\x00\x00", int64(1), code, []int64{3, 4}, []int32{4, 2, 4}, []int64{0, 4 * width, 6 * width, 0, 1, 2, 3})
	}
	lines := pack(`{"input_ids":[20,21,22,2],"labels":[-100,21,22,2]}`, "\n", `{"input_ids":[30,2],"labels":[30,2]}`, "\n")
	mdsShard := pack([]uint32{2, 16, 26, 36}, ids)
	const (
		objects  = "{'descr': '|O', 'fortran_order': False, 'shape': (2,), }\n"
		mdsEntry = `{"format":"mds","samples":2,"column_names":["tokens"],"column_encodings":["ndarray:uint16:5"],"column_sizes":[10],`
	)
	return map[string]specimen{
		"lalt": {"a_00.bin": lalttest.File(32, specimenRows...), "a_01.bin": lalttest.File16(32, specimenRows...)},
		"megatron": {
			"a_text_document.bin": ids, "a_text_document.idx": mappedIndex(8, 2),
			"a_text_label_document.bin": pack([]int32{-100, 21, 22, 2, -100, -100, -100, 21, 22, 2}), "a_text_label_document.idx": mappedIndex(4, 4),
		},
		"legacy megatron": {"a.bin": ids, "a.idx": pack("TNTIDX\x00\x00", []int64{1, 8, 2, 3, 3, 4, 0, 1, 2, 3, 0, 4, 6, 10, 4, 2, 4, 0, 1, 2, 3})},
		"datatrove": {
			"a.ds": ids, "a.ds.index": pack([]int64{4, 6, 10}), "a.ds.loss": specimenMask, "a.ds.metadata": pack("bytes|2\n10\n10 T"),
		},
		"dolma":      {"a.npy": ids, "a.csv.gz": gzipped(pack("0,4,x,a.jsonl,1\r\n4,6,y,a.jsonl,2\r\n6,10,z,a.jsonl,3\r\n"))},
		"olmo":       {"input_ids.npy": ids, "label_mask.npy": specimenMask},
		"llm.c":      {"a.bin": pack([256]int32{20240801, 7, 5}, []int32{128000, 20, 21, 128000, 30})},
		"litpkds":    {"a.bin": pack("LITPKDS", int64(1), byte(8), int64(12), ids, []uint16{2, 2})},
		"headerless": {"a_00.bin": ids, "a_01.bin": ids},
		"npy":        {"a.npy": pack(npy.AppendHeader(nil, tensor.Uint16, 2, 5), ids)},
		"arrow": {
			"dataset_dict.json": pack(`{"splits":["train"]}`), "train/data-00000-of-00001.arrow": arrowSpecimen(t),
			"train/state.json": pack(`{"_data_files":[{"filename":"data-00000-of-00001.arrow"}]}`),
		},
		"parquet":       {"a.parquet": parquetSpecimen(t)},
		"jsonl":         {"a.jsonl": lines},
		"gzipped jsonl": {"a.jsonl.gz": gzipped(lines)},
		"nemo": {"a.npy": pack("\x93NUMPY\x01\x00", uint16(len(objects)), objects,
			"\x80\x04](}\x8c\x09input_ids](K\x14K\x15K\x16K\x02es}\x8c\x09input_ids](K\x1eK\x02ese.")},
		"mds": {
			"shard.00000.mds": mdsShard, "shard.00001.mds.gz": gzipped(mdsShard),
			"index.json": pack(`{"shards":[`, mdsEntry, `"raw_data":{"basename":"shard.00000.mds"}},`,
				mdsEntry, `"raw_data":{"basename":"shard.00001.mds"},"compression":"gz","zip_data":{"basename":"shard.00001.mds.gz"}}]}`),
		},
		"litdata": {
			"chunk-0-0.bin": pack([]uint32{3, 20, 28, 32, 40}, ids),
			"index.json": pack(`{"chunks":[{"filename":"chunk-0-0.bin","chunk_size":3}],`,
				`"config":{"item_loader":"TokensLoader","data_format":["no_header_numpy:5"]}}`),
		},
	}
}

func tensorSpecimens() map[string]specimen {
	values := pack([]float32{1, 2, 3, 4})
	header := `{"w":{"dtype":"F32","shape":[2,2],"data_offsets":[0,16]}}`
	weights := pack(int64(len(header)), header, values)
	initializer := func(name string, data ...any) []byte {
		return field(5, "\x08\x04\x10\x01", field(8, name), pack(data...))
	}
	return map[string]specimen{
		"safetensors": {"m.safetensors": weights},
		"sharded safetensors": {
			"model-00001-of-00001.safetensors": weights,
			"model.safetensors.index.json":     pack(`{"weight_map":{"w":"model-00001-of-00001.safetensors"}}`),
		},
		"onnx": {"m.onnx.data": values, "m.onnx": pack("\x08\x09", field(7,
			initializer("raw", field(9, values)), initializer("typed", field(4, values)),
			initializer("external", field(13, field(1, "location"), field(2, "m.onnx.data")), "\x70\x01")))},
		"tet": {"m.tet": pack("TETR", []uint32{1, 1, 0}, []uint64{80, 136, 40}, []uint32{1, 1, 1, 0}, [8]byte{'w'}, []uint64{4, 4},
			"TIDX", uint32(1), []uint64{1, 0, 0}, [13]uint64{9: 216, 16, 16}, values)},
	}
}
