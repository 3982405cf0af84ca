package fit

import (
	"slices"
	"testing"

	"laltweb/internal/dataset"
	"laltweb/internal/dataset/datasettest"
	"laltweb/internal/encode/encodetest"
	"laltweb/internal/scan"
	"laltweb/internal/tensor"
	"laltweb/internal/vocab"
)

func TestDrawSpreadsOverAllShards(t *testing.T) {
	var shards []*dataset.Shard
	for id := range int64(4) {
		shards = append(shards, datasettest.Shard(t, tensor.Uint16, 0, slices.Repeat([][]int64{slices.Repeat([]int64{id}, 70), {}}, 100)))
	}
	d := dataset.New(shards, dataset.Tokenization{})
	for _, tokens := range []int64{3200, 1 << 20} {
		sample, err := Draw(t.Context(), d, tokens)
		if err != nil {
			t.Fatal(err)
		}
		counts := make([]int64, len(shards))
		for _, id := range slices.Concat(sample...) {
			counts[id]++
		}
		if each := min(tokens, d.Tokens()) / 4; !slices.Equal(counts, []int64{each, each, each, each}) {
			t.Errorf("of %d tokens, the shards give %v", tokens, counts)
		}
	}
}

func TestRunsEndWhereTheMaskChanges(t *testing.T) {
	const masked = dataset.IgnoredLabel
	got := appendRuns(nil, &dataset.Sample{
		Tokens: []int64{0, 1, 2, 3, 4, 0}, Labels: []int64{masked, masked, masked, 3, 4, masked}, Attention: []int64{0, 1, 1, 1, 1, 0},
	})
	if want := (Sample{{1, 2}, {3, 4}}); !slices.EqualFunc(got, want, slices.Equal) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestBestNeedsAClearWinner(t *testing.T) {
	sample := Sample(encodetest.Documents(t, "gpt2"))
	for _, c := range []struct {
		names []string
		want  string
	}{
		{[]string{"cl100k_base", "gpt2"}, "gpt2"},
		{[]string{"gpt2", "r50k_base"}, "gpt2"}, // They are one tokenizer.
		{[]string{"gpt2", "p50k_base"}, ""},     // They differ only in runs of spaces, which the text lacks.
		{[]string{"cl100k_base", "bytes"}, ""},
	} {
		var tokenizers []*vocab.Vocabulary
		for _, name := range c.names {
			tokenizers = append(tokenizers, encodetest.Builtin(t, name))
		}
		if trial, err := sample.Best(tokenizers); err != nil || trial.Name != c.want {
			t.Errorf("of %v: %+v (%v)", c.names, trial, err)
		}
	}
}

func TestALargeDatasetGetsTheVerdictOfAllItsTokens(t *testing.T) {
	documents := encodetest.Documents(t, "gpt2")
	documents = slices.Repeat(documents, 1+2*judgedTokens/len(slices.Concat(documents...)))
	for name, fits := range map[string]bool{"gpt2": true, "cl100k_base": false} {
		v := encodetest.Builtin(t, name)
		d := dataset.New([]*dataset.Shard{datasettest.Shard(t, tensor.Uint16, 0, documents)}, dataset.Tokenization{Vocabulary: v})
		if fit, err := NewJudge(d, FirstDrawing(d), nil).Own(t.Context()); err != nil || fit.Tried == 0 || fit.Share() >= Enough != fits {
			t.Errorf("%s: %+v (%v)", name, fit, err)
		}
	}
}

func TestOneSectionOfForeignIDsIsFound(t *testing.T) {
	own, v := encodetest.Documents(t, "gpt2"), encodetest.Builtin(t, "gpt2")
	foreign := encodetest.Documents(t, "gpt2")
	for i, ids := range foreign {
		foreign[i] = slices.Clone(ids)
		for k := 0; k < len(ids); k += 5 {
			foreign[i][k] = int64(64 + k%26) // A lone letter mostly merges with the token before it.
		}
	}
	for _, tokens := range []int{2000, 20_000} {
		repeats := 1 + tokens/len(slices.Concat(own...))
		parts := slices.Repeat([][][]int64{slices.Repeat(own, repeats)}, 8)
		parts[5] = slices.Repeat(foreign, repeats)
		for _, parts := range [][][][]int64{parts, {slices.Concat(parts...)}} {
			var shards []*dataset.Shard
			for _, samples := range parts {
				shards = append(shards, datasettest.Shard(t, tensor.Uint16, 0, samples))
			}
			d := dataset.New(shards, dataset.Tokenization{Vocabulary: v})
			verdict, err := NewJudge(d, FirstDrawing(d), nil).Own(t.Context())
			if want := (dataset.Span{Start: d.Tokens() / 8 * 5, End: d.Tokens() / 8 * 6}); err != nil || verdict.Section == nil || *verdict.Section != want {
				t.Errorf("%d tokens in %d shards: %+v in %v (%v), want %v", d.Tokens(), len(shards), verdict.Fit, verdict.Section, err, want)
			}
		}
	}
}

type decodingSource struct{ dataset.Source }

func (decodingSource) Decodes() bool { return true }

func TestAScanDrawsTheSameSample(t *testing.T) {
	var samples [][]int64
	for n := range int64(300) {
		samples = append(samples, slices.Repeat([]int64{n}, int(n*n%97)))
	}
	shards := []*dataset.Shard{datasettest.Shard(t, tensor.Uint16, 1, samples[:100]), datasettest.Shard(t, tensor.Uint16, 0, samples[100:])}
	for _, shard := range shards {
		shard.IDs.Source = decodingSource{shard.IDs.Source}
	}
	d := dataset.New(shards, dataset.Tokenization{})
	want, err := Draw(t.Context(), d, 1000)
	if err != nil {
		t.Fatal(err)
	}
	for _, blockTokens := range []int64{1, 50, 0} {
		drawing := planDraw(d, 1000)
		err := scan.Walk(t.Context(), scan.Parts(d), scan.Options{BlockTokens: blockTokens}, func() func(*scan.Task) error {
			return func(task *scan.Task) error {
				return task.Blocks(func(b *dataset.Block) error {
					drawing.ReadEarly(task, b)
					return nil
				})
			}
		})
		if err != nil || slices.ContainsFunc(drawing.stretches, func(s stretch) bool { return s.excerpts == nil }) {
			t.Fatalf("blocks of %d leave a stretch unread: %v", blockTokens, err)
		}
		if got, err := drawing.finish(t.Context()); err != nil || !slices.EqualFunc(got.sample(), want, slices.Equal) {
			t.Errorf("blocks of %d give %v, %v, want %v", blockTokens, got, err, want)
		}
	}
}
