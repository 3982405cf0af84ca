package onnx

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"

	"laltweb/internal/storage/storagetest"
	"laltweb/internal/tensor"
	"laltweb/internal/tensor/tensortest"
)

func message(number protowire.Number, parts ...[]byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(nil, number, protowire.BytesType), slices.Concat(parts...))
}

func text(number protowire.Number, s string) []byte { return message(number, []byte(s)) }

func integer(number protowire.Number, x int64) []byte {
	return protowire.AppendVarint(protowire.AppendTag(nil, number, protowire.VarintType), uint64(x))
}

func float(number protowire.Number, x float32) []byte {
	return protowire.AppendFixed32(protowire.AppendTag(nil, number, protowire.Fixed32Type), math.Float32bits(x))
}

func packed(number protowire.Number, values ...int64) []byte {
	var data []byte
	for _, x := range values {
		data = protowire.AppendVarint(data, uint64(x))
	}
	return message(number, data)
}

// vector returns an initializer of two elements.
func vector(name string, dtype int64, data ...[]byte) []byte {
	return message(5, integer(1, 2), integer(2, dtype), text(8, name), slices.Concat(data...))
}

func constant(name string, value ...[]byte) []byte {
	return message(1, text(2, name), text(4, "Constant"), message(5, value...))
}

func modelOf(graph ...[]byte) []byte { return append(integer(1, 9), message(7, graph...)...) }

var good = modelOf(
	constant("t", message(5, integer(2, 3), text(8, "ignored"), text(9, "\xfe"))),
	constant("f", float(2, 0.5)),
	constant("ints", integer(8, -1), integer(8, 300)),
	message(1, text(2, "filled"), text(4, "ConstantOfShape"), message(5, message(5, integer(2, 3), text(9, "\x01")))),
	message(1, text(4, "If"), message(5, message(6, vector("nested", 2, text(9, "\x08\x09"))))),
	vector("raw", 1, message(9, tensor.Bytes([]float32{1, 2}))),
	vector("floats", 1, message(4, tensor.Bytes([]float32{3, 4}))),
	vector("unpacked", 1, float(4, 5), text(12, "between"), float(4, 6)),
	vector("doubles", 11, message(10, tensor.Bytes([]float64{0.1, 8}))),
	vector("int64s", 7, packed(7, -1), packed(7, 1<<40)),
	vector("int8s", 3, packed(5, -128, 127)),
	vector("halves", 10, packed(5, 0x3c00, 0xc000)),
	vector("uint32s", 12, packed(11, 0, math.MaxUint32)),
)

func TestEveryWayOfStoringValues(t *testing.T) {
	store, two := tensortest.Open(t, Probe, "M.ONNX", good), []int64{2}
	if store.Damage != nil || len(store.Tensors) != 12 {
		t.Fatalf("got %d tensors (%v)", len(store.Tensors), store.Damage)
	}
	tensortest.Want(t, store, "t", tensor.Int8, nil, -2)
	tensortest.Want(t, store, "f", tensor.Float32, nil, 0.5)
	tensortest.Want(t, store, "ints", tensor.Int64, two, -1, 300)
	tensortest.Want(t, store, "nested", tensor.Uint8, two, 8, 9)
	tensortest.Want(t, store, "raw", tensor.Float32, two, 1, 2)
	tensortest.Want(t, store, "floats", tensor.Float32, two, 3, 4)
	tensortest.Want(t, store, "unpacked", tensor.Float32, two, 5, 6)
	tensortest.Want(t, store, "doubles", tensor.Float64, two, 0.1, 8)
	tensortest.Want(t, store, "int64s", tensor.Int64, two, -1, 1<<40)
	tensortest.Want(t, store, "int8s", tensor.Int8, two, -128, 127)
	tensortest.Want(t, store, "halves", tensor.Float16, two, 1, -2)
	tensortest.Want(t, store, "uint32s", tensor.Uint32, two, 0, math.MaxUint32)
}

func TestDamageSparesOtherTensors(t *testing.T) {
	for want, bad := range map[string][]byte{
		"float32 of shape [2] needs 8 bytes, but 3 are stored": vector("bad", 1, text(9, "abc")),
		"needs 8 bytes, but 0 are stored":                      vector("bad", 1),
		"needs 2 values, but 3 are stored":                     vector("bad", 7, packed(7, 1, 2, 3)),
		"needs 2199023255552 values, but only 3 bytes":         vector("bad", 7, integer(1, 1<<40), packed(7, 1)),
		"ends inside one":                                      vector("bad", 7, text(7, "\x01\x80")),
		"its dtype, string, is not supported":                  vector("bad", 8, text(6, "a"), text(6, "b")),
	} {
		store := tensortest.Open(t, Probe, "m.onnx", modelOf(bad, vector("fine", 2, text(9, "\x01\x02"))))
		tensortest.WantError(t, store, "bad", want)
		tensortest.Want(t, store, "fine", tensor.Uint8, []int64{2}, 1, 2)
	}
}

func TestDamagedModels(t *testing.T) {
	var deep []byte
	for range 70 {
		deep = message(1, message(5, message(6, deep)))
	}
	for want, file := range map[string][]byte{
		"m.onnx: it has no graph":       {},
		"no valid protobuf field":       []byte("not a model"),
		"it is cut short":               good[:len(good)-1],
		"graphs are nested over 64 dee": modelOf(deep),
	} {
		tensortest.WantError(t, tensortest.Open(t, Probe, "m.onnx", file), "none", want)
	}
}

func TestExternalData(t *testing.T) {
	external := func(name string, pairs ...string) []byte {
		fields := integer(14, 1)
		for pair := range slices.Chunk(pairs, 2) {
			fields = append(fields, message(13, text(1, pair[0]), text(2, pair[1]))...)
		}
		return vector(name, 2, fields)
	}
	dir := t.TempDir()
	storagetest.Write(t, dir, map[string][]byte{
		"elsewhere": {8, 9}, "model/data/w": {1, 2, 3},
		"model/m.onnx": modelOf(
			external("plain", "location", "data/w"),
			external("later", "location", "./data/w", "offset", "1", "length", "2"),
			external("cut", "location", "data/w", "offset", "2"),
			external("long", "location", "data/w", "length", "3"),
			external("negative", "location", "data/w", "offset", "-1"),
			external("lost", "location", "gone"),
			external("dots", "location", "../elsewhere"),
			external("absolute", "location", filepath.Join(dir, "elsewhere")),
			external("link", "location", "link"),
		),
	})
	if err := os.Symlink("../elsewhere", filepath.Join(dir, "model/link")); err != nil {
		t.Skip(err)
	}
	file, _ := storagetest.Locate(t, filepath.Join(dir, "model/m.onnx"))
	store := tensortest.Probe(t, Probe, file)
	tensortest.Want(t, store, "plain", tensor.Uint8, []int64{2}, 1, 2)
	tensortest.Want(t, store, "later", tensor.Uint8, []int64{2}, 2, 3)
	for name, want := range map[string]string{
		"cut": "need 2 bytes at offset 2, but the file has 3", "long": "needs 2 bytes, but 3 are stored", "negative": "not both sizes",
		"lost": `"gone": file does not exist`, "dots": "outside the folder", "absolute": "outside the folder", "link": "a link that leads outside",
	} {
		tensortest.WantError(t, store, name, want)
	}
}

func TestCutAtEveryByte(t *testing.T) { tensortest.CutAtEveryByte(t, Probe, "m.onnx", good) }

func TestCorpus(t *testing.T) { tensortest.Corpus(t, Probe, "onnx") }

func FuzzProbe(f *testing.F) { tensortest.Fuzz(f, Probe, "m.onnx", good) }
