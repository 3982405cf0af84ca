package export

import (
	"archive/tar"
	"bytes"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/google/go-cmp/cmp"

	"laltweb/internal/dataset"
	"laltweb/internal/dataset/datasettest"
	"laltweb/internal/storage"
	"laltweb/internal/tensor"
)

// A compressedSource counts the pages that its reads touch.
type compressedSource struct {
	dataset.Source
	decoded atomic.Int64
}

const testPageBytes = 4 << 10

func (*compressedSource) Decodes() bool { return true }

func (s *compressedSource) ReadFull(dst []byte, offset int64) error {
	return s.Gather([]storage.Range{{Dst: dst, Offset: offset}})
}

func (s *compressedSource) Gather(ranges []storage.Range) error {
	pages := map[int64]bool{}
	for _, r := range ranges {
		for page := r.Offset / testPageBytes; page*testPageBytes < r.Offset+int64(len(r.Dst)); page++ {
			pages[page] = true
		}
	}
	s.decoded.Add(int64(len(pages)))
	return s.Source.Gather(ranges)
}

func untar(t *testing.T, archive []byte) map[string][]byte {
	t.Helper()
	files, reader := map[string][]byte{}, tar.NewReader(bytes.NewReader(archive))
	for header, err := reader.Next(); err != io.EOF; header, err = reader.Next() {
		if err != nil {
			t.Fatal(err)
		}
		files[header.Name], _ = io.ReadAll(reader)
	}
	return files
}

func TestALargeShuffleDecodesItsInputAboutOnce(t *testing.T) {
	const samples, length = 4000, 64
	var ids, labels [][]int64
	for i := range int64(samples) {
		ids, labels = append(ids, slices.Repeat([]int64{i}, length)), append(labels, slices.Repeat([]int64{i + 1}, length))
	}
	shard := datasettest.Shard(t, tensor.Int32, 0, ids)
	shard.Labels = datasettest.Column(t, tensor.Int32, labels)
	d, options := dataset.New([]*dataset.Shard{shard}, dataset.Tokenization{VocabSize: samples}), Options{Format: "megatron", Shuffle: true, ShardTokens: 300 * length}
	inMemory, err := written(t.Context(), Input{Data: d}, options, 0, 1<<30)
	if err != nil {
		t.Fatal(err)
	}

	notAFolder := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(notAFolder, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct {
		name, scratchDir string
		mostPasses       int64
	}{{"with scratch files", t.TempDir(), 6}, {"with no room for them", notAFolder, samples}} {
		t.Setenv("TMPDIR", test.scratchDir)
		source := &compressedSource{Source: shard.IDs.Source}
		shard.IDs.Source = source
		d := dataset.New(d.Shards, d.Tokenization)
		got, err := written(t.Context(), Input{Data: d, ScratchDir: test.scratchDir}, options, 0, 64<<10)
		if err != nil || !cmp.Equal(untar(t, got), untar(t, inMemory), cmp.Comparer(bytes.Equal)) {
			t.Errorf("%s, the files differ from those shuffled in memory: %v", test.name, err)
		}
		// The ids and the labels take a pass each, and pages on the edge of a piece are decoded twice.
		if passes := source.decoded.Load() / (samples * length * 4 / testPageBytes); passes > test.mostPasses {
			t.Errorf("%s, the input was decoded %d times", test.name, passes)
		}
	}
}

func TestKeptRowsEqualTheirSource(t *testing.T) {
	long := `"` + strings.Repeat("x", 40) + `"`
	for _, test := range []struct {
		dataType arrow.DataType
		values   string
	}{
		{arrow.ListOf(arrow.PrimitiveTypes.Int32), `[[1, null], null, [], [4]]`},
		{arrow.FixedWidthTypes.Boolean, `[true, false, null, true]`},
		{arrow.Null, `[null, null, null, null]`},
		{arrow.BinaryTypes.StringView, `["a", null, ` + long + `, ""]`},
		{&arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: arrow.BinaryTypes.String}, `["a", "b", null, "a"]`},
		{arrow.StructOf(arrow.Field{Name: "x", Type: arrow.BinaryTypes.String, Nullable: true}), `[{"x": "a"}, null, {"x": null}, {"x": "d"}]`},
	} {
		column, _, err := array.FromJSON(memory.DefaultAllocator, test.dataType, strings.NewReader(test.values))
		if err != nil {
			t.Fatal(err)
		}
		store, from := scratch{folder: t.TempDir()}, &slot[[]arrow.Array]{loaded: []arrow.Array{column}}
		kept, err := keepRows([]stretch[[]arrow.Array]{{from, 2, 4}, {from, 0, 2}}, &store)
		if err != nil || !array.SliceEqual(kept[0], 0, 2, column, 2, 4) || !array.SliceEqual(kept[0], 2, 4, column, 0, 2) {
			t.Errorf("%s became %v: %v", column, kept, err)
		}
		store.freeSince(0)
	}
}
