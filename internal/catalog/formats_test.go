package catalog

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"laltweb/internal/dataset/datasettest"
	"laltweb/internal/storage/storagetest"
	"laltweb/internal/tensor"
)

func TestAShardThatLostItsTokensStaysInItsDataset(t *testing.T) {
	tokens, ends := datasettest.Encode(tensor.Uint16, 700, 800), datasettest.Encode(tensor.Uint64, 2)
	dir := t.TempDir()
	storagetest.Write(t, dir, map[string][]byte{
		"000_web.ds": tokens, "000_web.ds.index": ends, "001_web.ds.index": ends, "002_web.ds": tokens, "002_web.ds.index": ends,
		"web.ds.metadata": []byte("gpt2|2\n6\n6 T"), "web_shuffle_index.npy": tokens, "weights.bin": []byte("PK\x03\x04"),
	})
	c := mustOpen(t, optionsFor(dir))
	if diff := cmp.Diff(map[string]string{"web": "000_web.ds 001_web.ds.index 002_web.ds"}, shardsByName(c)); diff != "" {
		t.Fatal(diff)
	}
	if d := mustWait(t, c.Entries()[0]); d.Len() != 2 || !d.Shards[1].Failed {
		t.Errorf("got %d samples, and the problem %q", d.Len(), d.Shards[1].Problem)
	}
}
