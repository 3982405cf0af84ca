package export

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"laltweb/internal/dataset"
	"laltweb/internal/dataset/datasettest"
	_ "laltweb/internal/fixedseed"
	"laltweb/internal/format/formattest"
	"laltweb/internal/format/lalt"
	"laltweb/internal/format/lalt/lalttest"
	"laltweb/internal/storage"
	"laltweb/internal/storage/storagetest"
	"laltweb/internal/tensor"
	"laltweb/internal/vocab"
)

// spacedTokenization has a dummy space, a special token, and the three bytes of one character.
func spacedTokenization(t *testing.T) dataset.Tokenization {
	t.Helper()
	file := storagetest.Folder(t, map[string][]byte{"tokenizer.json": []byte(`{
		"added_tokens": [{"id": 0, "content": "<s>", "special": true}],
		"decoder": {"type": "Metaspace"},
		"model": {"byte_fallback": true, "vocab": {"<s>": 0, "▁a": 1, "\"\n": 2, "<0xE5>": 3, "<0x9C>": 4, "<0xB0>": 5, "▁": 6}}}`)}).File("tokenizer.json")
	store := storage.NewStore()
	t.Cleanup(store.Close)
	v, err := vocab.NewLibrary().Open(store.Snapshot(t.Context()), file.Path())
	if err != nil || !v.DummySpace() {
		t.Fatal("no tokenizer with a dummy space: ", err)
	}
	return dataset.Tokenization{Vocabulary: v, VocabSize: 7}
}

func written(ctx context.Context, f File) ([]byte, error) {
	if err := f.Check(ctx, nil); err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err := f.Write(ctx, &out, nil)
	return out.Bytes(), err
}

func TestFileIsItsSelectedSamples(tb *testing.T) {
	tokenization := spacedTokenization(tb)
	rapid.Check(tb, func(t *rapid.T) {
		format, dtype := rapid.SampledFrom([]Format{JSONL, LALT, LALT16}).Draw(t, "format"), tensor.Int64
		extreme := map[Format]int64{JSONL: 1<<53 + 1, LALT: math.MinInt32, LALT16: math.MaxUint16}[format]
		if format != JSONL && rapid.Bool().Draw(t, "narrow") {
			dtype = map[Format]tensor.DType{LALT: tensor.Int32, LALT16: tensor.Uint16}[format]
		}
		phrase := rapid.SampledFrom([][]int64{{0}, {0, 0, 0}, {1}, {2}, {3, 4, 5}, {3}, {4}, {6}, {extreme}})
		sample := rapid.Map(rapid.SliceOfN(phrase, 0, 20), func(phrases [][]int64) []int64 { return slices.Concat(phrases...) })
		var shards []*dataset.Shard
		for _, samples := range rapid.SliceOfN(rapid.SliceOfN(sample, 0, 30), 1, 3).Draw(t, "shards") {
			gap := rapid.IntRange(0, 1).Draw(t, "gap")
			shard := datasettest.Shard(tb, dtype, gap, samples)
			if gap == 0 {
				shard.Labels = datasettest.Column(tb, dtype, samples)
			}
			shards = append(shards, shard)
		}
		d := dataset.New(shards, tokenization)
		f := File{Data: d, Format: format, pieceTokens: rapid.SampledFrom([]int64{8, 9, 30, 0}).Draw(t, "piece")}
		if format == JSONL {
			f.Include = rapid.Make[Include]().Draw(t, "include")
		}
		kept := datasettest.Read(tb, d)
		if rapid.Bool().Draw(t, "filtered") {
			f.Selection = dataset.NewSelection(d.Len())
			kept = slices.DeleteFunc(kept, func(dataset.Sample) bool { return rapid.Bool().Draw(t, "dropped") })
			for _, s := range kept {
				f.Selection.Add(s.Index)
			}
		}

		var lines bytes.Buffer
		var rows [][]int64
		for _, s := range kept {
			e := Encoder{out: &lines}
			e.Sample(d, &s, f.Include)
			if !json.Valid(e.buf) {
				t.Fatalf("not JSON: %s", e.buf)
			}
			lines.Write(append(e.buf, '\n'))
			rows = append(rows, s.Tokens)
		}
		want := map[Format][]byte{JSONL: lines.Bytes(), LALT: lalttest.File(7, rows...), LALT16: lalttest.File16(7, rows...)}[format]
		if got, err := written(t.Context(), f); err != nil || !bytes.Equal(got, want) {
			t.Fatalf("got %q, %v\nwant %q", got, err, want)
		}
	})
}

func TestWhatTheFormatCannotHold(t *testing.T) {
	of := func(dtype tensor.DType, samples ...[]int64) *dataset.Shard {
		return datasettest.Shard(t, dtype, 1, samples)
	}
	giant := of(tensor.Uint16)
	var lengths dataset.IndexBuilder
	lengths.Add(1 << 31)
	giant.Index = lengths.Finish()
	for _, test := range []struct {
		format    Format
		vocabSize int64
		shard     *dataset.Shard
		want      string
	}{
		{LALT, 0, of(tensor.Int32), "--vocab-size"},
		{LALT16, 1 << 31, of(tensor.Int32), "vocabulary size 2147483648"},
		{LALT16, 9, of(tensor.Int32, []int64{1}, []int64{65535, 65536}), "sample 1 has the id 65536 at position 1"},
		{LALT16, 9, of(tensor.Int16, []int64{-1}), "the id -1 at"},
		{LALT, 9, of(tensor.Uint32, []int64{1 << 31}), "the id 2147483648 at"},
		{LALT, 9, of(tensor.Uint64, []int64{-1}), "the id 18446744073709551615 at"},
		{LALT, 9, of(tensor.Int32, make([][]int64, 65536+13873)...), "begin with the bytes LALT16"},
		{LALT16, 9, giant, "sample 0 has 2147483648 tokens"},
	} {
		f := File{Data: dataset.New([]*dataset.Shard{test.shard}, dataset.Tokenization{VocabSize: test.vocabSize}), Format: test.format}
		err := f.Check(t.Context(), nil)
		if _, unfit := errors.AsType[*UnfitError](err); !unfit || !strings.Contains(err.Error(), test.want) {
			t.Errorf("got %v, want %q", err, test.want)
		}
		if f.Selection = dataset.NewSelection(f.Data.Len()); test.vocabSize == 9 {
			if err := f.Check(t.Context(), nil); err != nil {
				t.Errorf("with those samples left out: %v", err)
			}
		}
	}
}

type writerFunc func([]byte) (int, error)

func (w writerFunc) Write(p []byte) (int, error) { return w(p) }

func TestFileStopsWhenItsSourceIsRewritten(t *testing.T) {
	rowsOf := func(id int64) [][]int64 { return slices.Repeat([][]int64{slices.Repeat([]int64{id}, 20)}, 100) }
	for _, pieceTokens := range []int64{8, 50} {
		source := storagetest.Folder(t, map[string][]byte{"a.bin": lalttest.File(9, rowsOf(1)...)}).File("a.bin")
		d, err := formattest.Open(t, lalt.Probe, formattest.Defaults(), source)
		if err != nil {
			t.Fatal(err)
		}
		d.VocabSize = 9
		var got []byte
		err = File{Data: d, Format: LALT, pieceTokens: pieceTokens}.Write(t.Context(), writerFunc(func(p []byte) (int, error) {
			if got = append(got, p...); len(got) > 1000 {
				return len(p), os.WriteFile(source.Path(), append(lalttest.File(9, rowsOf(2)...), 0), 0o600)
			}
			return len(p), nil
		}), nil)
		if !errors.Is(err, storage.ErrChanged) || !bytes.HasPrefix(lalttest.File(9, rowsOf(1)...), got) {
			t.Errorf("got %v after %v", err, got)
		}
	}
}

func TestFileStopsWhenItsReaderDoes(t *testing.T) {
	d := dataset.New([]*dataset.Shard{datasettest.Shard(t, tensor.Int32, 0, [][]int64{{1, 2, 3}})}, spacedTokenization(t))
	for _, format := range []Format{JSONL, LALT} {
		for _, pieceTokens := range []int64{2, 0} {
			full := writerFunc(func([]byte) (int, error) { return 0, io.ErrClosedPipe })
			if err := (File{Data: d, Format: format, pieceTokens: pieceTokens}).Write(t.Context(), full, nil); !errors.Is(err, io.ErrClosedPipe) {
				t.Errorf("%s: got %v", format, err)
			}
		}
	}
}
