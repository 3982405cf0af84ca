package checks

import (
	"context"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"laltweb/internal/analysis"
	"laltweb/internal/analysis/counts"
	"laltweb/internal/analysis/duplicates"
	"laltweb/internal/dataset"
	"laltweb/internal/dataset/datasettest"
	"laltweb/internal/tensor"
)

// A shard of several parts, with groups so large that the buckets must be thinned.
func TestManySamplesWithLargeGroups(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	build := func(n int) (*dataset.Dataset, []naiveSample) {
		samples, naive := make(rows, n), make([]naiveSample, n)
		for i := range samples {
			samples[i] = []int64{pick(r, r.Int64N(3), r.Int64N(3), r.Int64N(2000), 2000+r.Int64N(1<<24))}
			naive[i] = naiveSample{Tokenization: datasettest.NoTokenizer, ids: samples[i]}
		}
		return dataset.New([]*dataset.Shard{shardOf(t, samples...)}, datasettest.NoTokenizer), naive
	}
	d, samples := build(270_000)
	other, otherSamples := build(500)
	if len(d.Shards[0].Parts()) < 2 {
		t.Fatal("the shard has one part")
	}
	a := resources(newCache(t, t.TempDir()), 3<<20)
	o := analyze(t, a, d)
	checkDuplicates(t, a, o.duplicates, samples)
	if again := analyze(t, a, d); !slices.Equal(slices.Collect(o.duplicates.Repeats.All()), again.named(t, "duplicate_sample")) {
		t.Error("the cache gives other repeats")
	}
	observed := analyze(t, a, other).Observations
	checkComparison(t, compared(t, a, o.Observations, observed), samples, otherSamples)
	checkComparison(t, compared(t, a, observed, o.Observations), otherSamples, samples)
}

func TestTooManyWildIDsEndTheCountsButNotTheFindings(t *testing.T) {
	ids := []int64{5}
	for id := range int64(2 * counts.DenseIDs) {
		ids = append(ids, -1-id)
	}
	o := analyze(t, resources(nil, 1<<20), dataset.New([]*dataset.Shard{shardOf(t, ids)}, datasettest.NoTokenizer))
	if _, ok := errors.AsType[analysis.Unanswerable](o.Counts.Err()); !ok || o.Counts.Knows(-1) || o.Counts.Of(5) != 1 || o.Find("id_out_of_range").Count != 1 {
		t.Errorf("got %v and %+v", o.Counts.Err(), o.Findings)
	}
}

// unreadable returns a copy of a shard whose scan fails.
func unreadable(shard *dataset.Shard) *dataset.Shard {
	blind := *shard
	blind.IDs.Source = nil
	return &blind
}

func TestShardsAreCachedOnTheirOwn(t *testing.T) {
	known, dir := tokenizer(t), t.TempDir()
	shards := []*dataset.Shard{
		shardOf(t, doc(5), doc(bos, byteX), nil),
		datasettest.Shard(t, tensor.Uint16, 0, rows{doc(6), doc(5), {bos, 900}}),
	}
	wantSame := func(what string, tokenization dataset.Tokenization, cached ...*dataset.Shard) {
		t.Helper()
		want := analyze(t, resources(nil, 1<<20), dataset.New(shards, tokenization))
		got := analyze(t, resources(newCache(t, dir), 1<<20), dataset.New(cached, tokenization))
		same(t, what, want.Counts.Used, got.Counts.Used)
		same(t, what, want.duplicates.Groups, got.duplicates.Groups)
		for _, code := range Codes() {
			w, g := want.Find(code), got.Find(code)
			same(t, what, []any{w.Message, w.Examples}, []any{g.Message, g.Examples})
			if code != "byte_fallback" { // Its samples are found by a scan.
				same(t, what, want.named(t, code), got.named(t, code))
			}
		}
	}
	for _, shard := range shards {
		if _, err := Observe(t.Context(), resources(newCache(t, dir), 1<<20), dataset.New([]*dataset.Shard{shard}, known), nil); err != nil {
			t.Fatal(err)
		}
	}
	wantSame("merged", known, unreadable(shards[0]), unreadable(shards[1]))

	for _, change := range []func(*dataset.Tokenization){
		func(k *dataset.Tokenization) { k.BOS = 5 }, func(k *dataset.Tokenization) { k.EOS = 900 }, func(k *dataset.Tokenization) { k.Pad = eos },
		func(k *dataset.Tokenization) { k.VocabSize = 1000 }, func(k *dataset.Tokenization) { k.Vocabulary = nil },
	} {
		changed := known
		change(&changed)
		wantSame("under other settings", changed, shards...)
	}

	entries, _ := filepath.Glob(filepath.Join(dir, "*"))
	for _, entry := range entries {
		if err := os.Truncate(entry, 20); err != nil {
			t.Fatal(err)
		}
	}
	wantSame("corrupt", known, shards...)
	dir = filepath.Join(entries[0], "under a file")
	wantSame("unwritable", known, shards...)
}

func TestWorkReportsProgressAndStops(t *testing.T) {
	a, d := resources(nil, 50), dataset.New([]*dataset.Shard{shardOf(t, docs(9)...)}, datasettest.NoTokenizer)
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for name, work := range map[string]func(context.Context, *dataset.Progress) error{
		"observe": func(ctx context.Context, p *dataset.Progress) error { _, err := Observe(ctx, a, d, p); return err },
		"duplicates": func(ctx context.Context, p *dataset.Progress) error {
			_, err := duplicates.Find(ctx, a, d, p)
			return err
		},
	} {
		var progress dataset.Progress
		if err := work(t.Context(), &progress); err != nil || progress.Fraction() != 1 {
			t.Errorf("%s: %v, at %v", name, err, progress.Fraction())
		}
		if err := work(cancelled, nil); !errors.Is(err, context.Canceled) {
			t.Errorf("%s, cancelled: %v", name, err)
		}
	}
}

func TestAPartTakesItsOwnUnjudgedSamples(t *testing.T) {
	shard := &dataset.Shard{Layout: &dataset.Layout{Unjudged: []dataset.Run{{First: 1, End: 3}, {First: 4, End: 5}, {First: 7, End: 9}}}}
	all := []int64{1, 2, 4, 7, 8}
	for first := range int64(10) {
		for end := first + 1; end <= 10; end++ {
			want := slices.DeleteFunc(slices.Clone(all), func(sample int64) bool { return sample < first || sample >= end })
			got := slices.Collect(unjudgedIn(dataset.Part{Shard: shard, Run: dataset.Run{First: first, End: end}}).From(first))
			if !slices.Equal(got, want) {
				t.Errorf("from %d to %d: got %v, want %v", first, end, got, want)
			}
		}
	}
}

// So many samples, and so few of them repeats, are screened before they are matched.
func TestFewRepeatsAmongMany(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 0))
	samples, naive := make(rows, 300_000), make([]naiveSample, 300_000)
	for i := range samples {
		samples[i] = []int64{r.Int64N(1 << 12), r.Int64N(1 << 12)}
		naive[i] = naiveSample{ids: samples[i]}
	}
	d := dataset.New([]*dataset.Shard{shardOf(t, samples...)}, datasettest.NoTokenizer)
	a := resources(newCache(t, t.TempDir()), 1<<20)
	checkDuplicates(t, a, must(duplicates.Find(t.Context(), a, d, nil)), naive)
}
