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

// written returns the output's only file, or a tar of them all.
func written(ctx context.Context, in Input, options Options, pieceTokens, memory int64) ([]byte, error) {
	plan, err := Prepare(ctx, in, options, nil)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	plan.pieceTokens = pieceTokens
	output := plan.Output(plan.FileName("out"), memory, nil)
	defer output.Close()
	err = output.Stream(ctx, &out)
	return out.Bytes(), err
}

const jsonl, lalt32, lalt16 = "jsonl", "lalt", "lalt16"

func TestFileIsItsSelectedSamples(tb *testing.T) {
	tokenization := spacedTokenization(tb)
	rapid.Check(tb, func(t *rapid.T) {
		format, dtype := rapid.SampledFrom([]string{jsonl, lalt32, lalt16}).Draw(t, "format"), tensor.Int64
		extreme := map[string]int64{jsonl: 1<<53 + 1, lalt32: math.MinInt32, lalt16: math.MaxUint16}[format]
		if format != jsonl && rapid.Bool().Draw(t, "narrow") {
			dtype = map[string]tensor.DType{lalt32: tensor.Int32, lalt16: tensor.Uint16}[format]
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
			if rapid.Bool().Draw(t, "compressed") {
				shard.IDs.Source = &compressedSource{Source: shard.IDs.Source}
			}
			shards = append(shards, shard)
		}
		d := dataset.New(shards, tokenization)
		in, f := Input{Data: d}, Options{Format: format, Shuffle: rapid.Bool().Draw(t, "shuffle"), Seed: 7}
		pieceTokens, memory := rapid.SampledFrom([]int64{8, 9, 30, 0}).Draw(t, "piece"), rapid.SampledFrom([]int64{1, 4000, 1 << 30}).Draw(t, "memory")
		f.IDsOnly = format != jsonl
		if format == jsonl {
			f.Include = rapid.Make[Include]().Draw(t, "include")
			f.Include.Columns, f.Include.Measures = false, false
		}
		kept := datasettest.Read(tb, d)
		if rapid.Bool().Draw(t, "filtered") {
			in.Selection = dataset.NewSelection(d.Len())
			kept = slices.DeleteFunc(kept, func(dataset.Sample) bool { return rapid.Bool().Draw(t, "dropped") })
			for _, s := range kept {
				in.Selection.Add(s.Index)
			}
		}
		got, err := written(t.Context(), in, f, pieceTokens, memory)
		if refusal, ok := errors.AsType[*Refusal](err); len(kept) == 0 && ok && refusal.Code == "nothing_kept" {
			return
		}
		if f.Shuffle {
			order, _ := dataset.Batch(int64(len(kept)), f.Seed, 0, int64(len(kept)))
			unshuffled := slices.Clone(kept)
			for i, rank := range order {
				kept[i] = unshuffled[rank]
			}
		}
		f.Include.fillsLabels = d.MaskName() != ""
		f.Include.Labels = f.Include.Labels || d.MaskName() != ""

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
		want := map[string][]byte{jsonl: lines.Bytes(), lalt32: lalttest.File(7, rows...), lalt16: lalttest.File16(7, rows...)}[format]
		if err != nil || !bytes.Equal(got, want) {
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
		format    string
		vocabSize int64
		shard     *dataset.Shard
		want      string
	}{
		{lalt32, 0, of(tensor.Int32), "--vocab-size"},
		{lalt16, 1 << 31, of(tensor.Int32), "vocabulary size 2147483648"},
		{lalt16, 9, of(tensor.Int32, []int64{1}, []int64{65535, 65536}), "sample 1 has the id 65536 at position 1"},
		{lalt16, 9, of(tensor.Int16, []int64{-1}), "the id -1 at"},
		{lalt32, 9, of(tensor.Uint32, []int64{1 << 31}), "the id 2147483648 at"},
		{lalt32, 9, of(tensor.Uint64, []int64{-1}), "the id 18446744073709551615 at"},
		{lalt32, 9, of(tensor.Int32, make([][]int64, 65536+13872)...), "begin with the bytes LALT16"},
		{lalt16, 9, giant, "sample 0 has 2147483648 tokens"},
		{"megatron", 9, giant, "sample 0 has 2147483648 tokens"},
		{"parquet", 9, giant, "sample 0 has 2147483648 tokens"},
		{"llmc", 9, giant, "--shard-tokens"},
		{"llmc", 0, of(tensor.Int32, []int64{-200}), "the id -200 at"},
		{"datatrove", 9, of(tensor.Int32, []int64{70000}), "--out-dtype uint32"},
		{"headerless", 9, of(tensor.Int32, []int64{-200}), "--out-dtype int32"},
	} {
		in := Input{Data: dataset.New([]*dataset.Shard{test.shard, of(tensor.Uint8, []int64{1})}, dataset.Tokenization{VocabSize: test.vocabSize})}
		_, err := Prepare(t.Context(), in, Options{Format: test.format}, nil)
		if _, refused := errors.AsType[*Refusal](err); !refused || !strings.Contains(err.Error(), test.want) {
			t.Errorf("got %v, want %q", err, test.want)
		}
		in.Selection = dataset.NewSelection(in.Data.Len())
		if in.Selection.Add(in.Data.Len() - 1); test.vocabSize == 9 {
			if _, err := Prepare(t.Context(), in, Options{Format: test.format}, nil); err != nil {
				t.Errorf("with those samples left out: %v", err)
			}
		}
	}
}

func stream(t *testing.T, d *dataset.Dataset, format string, pieceTokens int64, out io.Writer) error {
	t.Helper()
	plan, err := Prepare(t.Context(), Input{Data: d}, Options{Format: format}, nil)
	if err != nil {
		t.Fatal(err)
	}
	plan.pieceTokens = pieceTokens
	return plan.Output(plan.FileName("out"), 1<<20, nil).Stream(t.Context(), out)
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
		err = stream(t, d, lalt32, pieceTokens, writerFunc(func(p []byte) (int, error) {
			if got = append(got, p...); len(got) > 1000 {
				return len(p), os.WriteFile(source.Path(), append(lalttest.File(9, rowsOf(2)...), 0), 0o600)
			}
			return len(p), nil
		}))
		if !errors.Is(err, storage.ErrChanged) || !bytes.HasPrefix(lalttest.File(9, rowsOf(1)...), got) {
			t.Errorf("got %v after %v", err, got)
		}
	}
}

func TestFileStopsWhenItsReaderDoes(t *testing.T) {
	d := dataset.New([]*dataset.Shard{datasettest.Shard(t, tensor.Int32, 0, [][]int64{{1, 2, 3}})}, spacedTokenization(t))
	for _, format := range namesOf(func(*format) bool { return true }) {
		for _, pieceTokens := range []int64{2, 0} {
			full := writerFunc(func([]byte) (int, error) { return 0, io.ErrClosedPipe })
			if err := stream(t, d, format, pieceTokens, full); !errors.Is(err, io.ErrClosedPipe) {
				t.Errorf("%s: got %v", format, err)
			}
		}
	}
}
