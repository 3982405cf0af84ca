package checks

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	"laltweb/internal/analysis"
	"laltweb/internal/analysis/compare"
	"laltweb/internal/analysis/duplicates"
	"laltweb/internal/budget"
	"laltweb/internal/dataset"
	"laltweb/internal/dataset/datasettest"
	"laltweb/internal/storage"
	"laltweb/internal/storage/storagetest"
	"laltweb/internal/tensor"
	"laltweb/internal/vocab"
)

// The test tokenizer's ids. Those from 3 to 99 are plain words.
const (
	unk, bos, eos                            = 0, 1, 2
	pad, byteLT, byteX                       = 100, 101, 102
	lt, ltSlash, letterS, gt, sGT, wordLTBar = 103, 104, 105, 106, 107, 108
	endOf, text, barGT                       = 109, 110, 111
	vocabSize                                = 112
)

var spellsEndOfText = []int64{wordLTBar, endOf, text, barGT}

type rows = [][]int64

func tokenizer(tb testing.TB) dataset.Tokenization {
	tb.Helper()
	pieces := map[string]int{
		"<unk>": unk, "<s>": bos, "</s>": eos, "<pad>": pad, "<0x3C>": byteLT, "<0x78>": byteX,
		"<": lt, "</": ltSlash, "s": letterS, ">": gt, "s>.": sGT, "a<<|": wordLTBar, "endof": endOf, "text": text, "|>": barGT,
	}
	for id := 3; id < pad; id++ {
		pieces[fmt.Sprint("w", id)] = id
	}
	var added []map[string]any
	for _, name := range []string{"<unk>", "<s>", "</s>", "<pad>"} {
		added = append(added, map[string]any{"id": pieces[name], "content": name, "special": true})
	}
	file, _ := json.Marshal(map[string]any{
		"added_tokens": added,
		"model":        map[string]any{"type": "BPE", "vocab": pieces, "unk_token": "<unk>", "byte_fallback": true},
	})
	dir := tb.TempDir()
	storagetest.Write(tb, dir, map[string][]byte{"tokenizer.json": file})
	store := storage.NewStore()
	defer store.Close()
	v, err := vocab.NewLibrary().Open(store.Snapshot(tb.Context()), filepath.Join(dir, "tokenizer.json"))
	if err != nil {
		tb.Fatal(err)
	}
	return dataset.Tokenization{Vocabulary: v, BOS: bos, EOS: eos, Pad: pad, VocabSize: vocabSize}
}

func shardOf(tb testing.TB, samples ...[]int64) *dataset.Shard {
	tb.Helper()
	return datasettest.Shard(tb, tensor.Int32, 1, samples)
}

// labelled returns a shard with labels, an attention mask or both.
func labelled(tb testing.TB, samples, labels, attention rows) *dataset.Shard {
	tb.Helper()
	shard := datasettest.Shard(tb, tensor.Int32, 0, samples)
	if labels != nil {
		shard.Labels = datasettest.Column(tb, tensor.Int64, labels)
	}
	if attention != nil {
		shard.Attention = datasettest.Column(tb, tensor.Int8, attention)
	}
	shard.Key += fmt.Sprint(labels, attention)
	return shard
}

func newCache(tb testing.TB, dir string) *storage.Cache {
	tb.Helper()
	cache, err := storage.NewStore().OpenCache(tb.Context(), dir, 0)
	if err != nil {
		tb.Fatal(err)
	}
	return cache
}

func resources(cache *storage.Cache, memory int64) analysis.Resources {
	return analysis.Resources{Cache: cache, Memory: budget.NewAccount(memory)}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// An outcome is all that the analyses say of a dataset.
type outcome struct {
	*Evidence
	*Report
	duplicates *duplicates.Duplicates
}

func analyze(tb testing.TB, r analysis.Resources, d *dataset.Dataset) (o outcome) {
	tb.Helper()
	o.Evidence = &Evidence{Observations: must(Observe(tb.Context(), r, d, nil))}
	o.duplicates = must(duplicates.Find(tb.Context(), r, d, nil))
	o.Duplicates = func(context.Context) (*duplicates.Duplicates, error) { return o.duplicates, nil }
	o.Report = must(o.Judge(tb.Context(), nil))
	return o
}

func compared(tb testing.TB, r analysis.Resources, own, other *Observations) *compare.Comparison {
	tb.Helper()
	overlap := must(duplicates.FindOverlap(tb.Context(), r, own.Data, other.Data, nil))
	return must(compare.New(compare.Side{Data: own.Data, Counts: own.Counts}, compare.Side{Data: other.Data, Counts: other.Counts}, overlap))
}

// named returns the samples that a finding names.
func (o outcome) named(tb testing.TB, code string) []int64 {
	tb.Helper()
	if o.Find(code).Count == 0 {
		return nil
	}
	f := must(o.Finding(tb.Context(), code))
	if f.Select == nil {
		return nil
	}
	return slices.Collect(must(f.Select(tb.Context(), nil)).All())
}

// counts returns each finding's count.
func (o outcome) counts() map[string]int64 {
	counts := map[string]int64{}
	for _, f := range o.Findings {
		counts[f.Code] = f.Count
	}
	return counts
}

// doc frames ids as a clean document.
func doc(ids ...int64) []int64 { return slices.Concat([]int64{bos}, ids, []int64{eos}) }

// words returns n ids of plain words that have no short period.
func words(n int) (ids []int64) {
	for i := range int64(n) {
		ids = append(ids, 3+i%97)
	}
	return ids
}

// docs returns n clean documents that differ, and have lengths that differ.
func docs(n int) (samples rows) {
	for i := range n {
		samples = append(samples, doc(words(i+1)...))
	}
	return samples
}
