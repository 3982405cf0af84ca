package safetensors

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"laltweb/internal/storage/storagetest"
	"laltweb/internal/tensor"
	"laltweb/internal/tensor/tensortest"
)

const header = `{"__metadata__":{"format":"pt"},"w":{"dtype":"BF16","shape":[1,2],"data_offsets":[1,5]},` +
	`"x":{"dtype":"I8","shape":[],"data_offsets":[0,1]}}  `

func fileWith(header string) []byte {
	return append(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), header+"\xff"+"\x80\x3f\x20\xc0"...)
}

func TestTensorsInTheOrderOfTheirData(t *testing.T) {
	for _, name := range []string{"M.SAFETENSORS", "weights.bin"} {
		store := tensortest.Open(t, Probe, name, fileWith(header))
		tensortest.Want(t, store, "w", tensor.BFloat16, []int64{1, 2}, 1, -2.5)
		if len(store.Tensors) != 2 || store.Tensors[0].Name != "x" {
			t.Errorf("got %v", store.Tensors)
		}
	}
	if tensortest.Open(t, Probe, "tokens.bin", fileWith(`{"not JSON`)) != nil {
		t.Error("a foreign file was taken")
	}
}

func TestDamageSparesOtherTensors(t *testing.T) {
	for text, change := range map[string][2]string{
		"bfloat16 of shape [3 2] needs 12 bytes, but 4 are stored": {"[1,2]", "[3,2]"},
		"has a negative length":                    {"[1,2]", "[-1,-2]"},
		"need 4 bytes at offset":                   {"[1,5]", "[2,6]"},
		"are not a start and an end":               {"[1,5]", "[5,1]"},
		"its entry in the header is malformed":     {"[1,2]", `"big"`},
		"its dtype, float8_e4m3fn, is not support": {"BF16", "F8_E4M3"},
	} {
		store := tensortest.Open(t, Probe, "m.safetensors", fileWith(strings.Replace(header, change[0], change[1], 1)))
		tensortest.WantError(t, store, "w", text)
		tensortest.Want(t, store, "x", tensor.Int8, nil, -1)
	}
	tensortest.WantError(t, tensortest.Open(t, Probe, "m.safetensors", []byte("12345678{}")), "w", "over the limit of 100000000")
}

func TestShards(t *testing.T) {
	dir := t.TempDir()
	storagetest.Write(t, dir, map[string][]byte{
		"blobs/1f":            fileWith(header),
		"model/1.safetensors": fileWith(header),
		"model/m" + indexSuffix: []byte("\uFEFF" + `{"weight_map": {"w": "1.safetensors", "x": "2.safetensors",
			"absent": "1.safetensors", "lost": "3.safetensors", "far": "../blobs/1f"}}`),
	})
	if err := os.Symlink("../blobs/1f", filepath.Join(dir, "model/2.safetensors")); err != nil {
		t.Skip(err)
	}
	index, _ := storagetest.Locate(t, filepath.Join(dir, "model/m"+indexSuffix))
	store := tensortest.Probe(t, Probe, index)
	tensortest.Want(t, store, "w", tensor.BFloat16, []int64{1, 2}, 1, -2.5)
	tensortest.Want(t, store, "x", tensor.Int8, nil, -1)
	tensortest.WantError(t, store, "absent", `"1.safetensors", which does not have it`)
	tensortest.WantError(t, store, "lost", `shard "3.safetensors": file does not exist`)
	tensortest.WantError(t, store, "far", "outside the folder")
	if len(store.Tensors) != 5 || len(store.Parts) != 2 || !store.Named("w").External {
		t.Errorf("got %d tensors in %d shards", len(store.Tensors), len(store.Parts))
	}
}

func TestCutAtEveryByte(t *testing.T) {
	tensortest.CutAtEveryByte(t, Probe, "m.safetensors", fileWith(header))
}

func TestCorpus(t *testing.T) { tensortest.Corpus(t, Probe, "safetensors") }

func FuzzProbe(f *testing.F) { tensortest.Fuzz(f, Probe, "m.safetensors", fileWith(header)) }

func FuzzIndex(f *testing.F) {
	tensortest.Fuzz(f, Probe, "m"+indexSuffix, []byte(`{"weight_map":{"w":"m.safetensors.index.json"}}`))
}
