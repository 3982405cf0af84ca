package similar

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"laltweb/internal/budget"
	"laltweb/internal/dataset"
	"laltweb/internal/dataset/datasettest"
	_ "laltweb/internal/fixedseed"
	"laltweb/internal/storage"
	"laltweb/internal/tensor"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func datasetOf(tb testing.TB, shards ...[][]int64) *dataset.Dataset {
	var opened []*dataset.Shard
	for _, samples := range shards {
		opened = append(opened, datasettest.Shard(tb, tensor.Int32, 1, samples))
	}
	return dataset.New(opened, datasettest.NoTokenizer)
}

func find(tb testing.TB, threshold float64, samples [][]int64) *Groups {
	return must(Find(tb.Context(), Resources{Memory: budget.NewAccount(1 << 30)}, datasetOf(tb, samples), threshold, nil))
}

func linked(g *Groups, a, b int) bool { return g.forest.root(int64(a)) == g.forest.root(int64(b)) }

func naiveSpans(ids []int64) map[[spanTokens]int64]bool {
	spans := map[[spanTokens]int64]bool{}
	for i := range max(len(ids)-spanTokens+1, 1) {
		span := [spanTokens]int64{-1, -1, -1, -1, -1}
		copy(span[:], ids[i:])
		spans[span] = true
	}
	return spans
}

func naiveSimilarity(a, b []int64) float64 {
	ours, theirs, shared := naiveSpans(a), naiveSpans(b), 0
	for span := range ours {
		if theirs[span] {
			shared++
		}
	}
	return float64(shared) / float64(len(ours)+len(theirs)-shared)
}

func randomIDs(random *rand.Rand, n int) []int64 {
	ids := make([]int64, n)
	for i := range ids {
		ids[i] = random.Int64N(50_000)
	}
	return ids
}

// chinese returns n random characters as a vocabulary of bytes has them, so that unrelated texts share spans.
func chinese(random *rand.Rand, n int) (ids []int64) {
	for range n {
		for _, b := range []byte(string('一' + random.Int32N(40))) {
			ids = append(ids, int64(b))
		}
	}
	return ids
}

// edited returns a copy of ids in which a run is replaced, so that the two have about some similarity, and no less.
func edited(random *rand.Rand, ids []int64, similarity float64) []int64 {
	n := int(float64(len(ids)-spanTokens+1) * (1 - similarity) / (1 + similarity))
	return append(slices.Clone(ids[:len(ids)-n]), randomIDs(random, n)...)
}

func TestAgreesWithAllPairs(tb *testing.T) {
	var toFind, missed int
	rapid.Check(tb, func(t *rapid.T) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		draw := randomIDs
		if rapid.Bool().Draw(t, "Chinese") {
			draw = chinese
		}
		var samples [][]int64
		for i := range rapid.IntRange(0, 25).Draw(t, "samples") {
			ids := draw(random, random.IntN(1+random.IntN(100)))
			if i > 0 && random.IntN(3) > 0 {
				ids = slices.Clone(samples[random.IntN(i)])
				for range random.IntN(3) {
					at := random.IntN(len(ids) + 1)
					ids = slices.Insert(ids, at, ids[:at%3]...)
				}
			}
			samples = append(samples, ids)
		}
		threshold, cut := rapid.SampledFrom([]float64{0.1, 0.35, 0.5, 0.7, 0.8, 0.9, 1}).Draw(t, "threshold"), len(samples)/2
		r := Resources{Memory: budget.NewAccount(1 << 30), blockTokens: rapid.SampledFrom([]int64{1, 6, 0}).Draw(t, "block")}
		g := must(Find(t.Context(), r, datasetOf(tb, samples[:cut], samples[cut:]), threshold, nil))

		best := make([]float64, len(samples))
		for a := range samples {
			for b := range a {
				similarity := naiveSimilarity(samples[a], samples[b])
				switch {
				case linked(g, a, b):
					best[a], best[b] = max(best[a], similarity), max(best[b], similarity)
				case similarity == 1:
					t.Fatalf("the copies %d and %d are apart", a, b)
				case similarity >= threshold+0.1:
					missed++
				}
				if similarity >= threshold+0.1 {
					toFind++
				}
			}
		}
		var repeats []int64
		groups := g.Page(0, g.Count+1, len(samples))
		for i, group := range groups {
			for _, member := range group.Members {
				if group.Similarity < threshold || best[member] < group.Similarity-1e-4 || !reflect.DeepEqual(g.Of(member, 0, 99), group) {
					t.Fatalf("member %d of %+v is at best %v like another", member, group, best[member])
				}
			}
			if len(group.Members) == 2 && math.Abs(group.Similarity-best[group.Members[0]]) > 1e-4 {
				t.Fatalf("%+v has the similarity %v", group, best[group.Members[0]])
			}
			if i > 0 && group.Count > groups[i-1].Count || !reflect.DeepEqual(g.Page(int64(i), 1, len(samples)), groups[i:i+1]) {
				t.Fatalf("group %d is out of place in %v", i, groups)
			}
			repeats = append(repeats, group.Members[1:]...)
		}
		if slices.Sort(repeats); !slices.Equal(repeats, slices.Collect(g.Repeats().All())) || g.Duplicates != int64(len(repeats)) {
			t.Fatalf("the repeats are not %v", repeats)
		}
	})
	if toFind < 100 || missed*100 > toFind {
		tb.Errorf("missed %d of %d pairs", missed, toFind)
	}
}

// With -v this prints the rates that docs/leaks.md gives.
func TestRecallOfPlantedPairs(t *testing.T) {
	const pairs = 1000
	for _, test := range []struct {
		threshold        float64
		length, template int
	}{{0.8, 24, 0}, {0.8, 100, 0}, {0.8, 450, 0}, {0.8, 450, 340}, {0.7, 100, 0}, {0.5, 24, 0}, {0.5, 100, 0}} {
		random := rand.New(rand.NewPCG(1, uint64(test.length)))
		template, rates := randomIDs(random, test.template), map[float64]float64{}
		for _, above := range []float64{0.1, 0.001, -0.1} {
			var samples [][]int64
			for range pairs {
				samples = append(samples, slices.Concat(template, randomIDs(random, test.length-test.template)))
			}
			for _, original := range samples {
				samples = append(samples, edited(random, original, test.threshold+above))
			}
			g := find(t, test.threshold, samples)
			for i := range pairs {
				if linked(g, i, pairs+i) {
					rates[above] += 100.0 / pairs
				}
			}
		}
		t.Logf("%+v: %.1f%% found at 0.1 above, %.1f%% at the threshold, %.1f%% at 0.1 below", test, rates[0.1], rates[0.001], rates[-0.1])
		if rates[0.1] < 99 || rates[-0.1] > 0 {
			t.Errorf("%+v: found %v", test, rates)
		}
	}
}

func TestLittleMemoryChangesNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	samples := [][]int64{randomIDs(random, 60)}
	for i := 1; i < 3000; i++ {
		if samples = append(samples, randomIDs(random, 60)); i%3 == 0 {
			samples[i] = edited(random, samples[random.IntN(1+random.IntN(i))], 0.8+random.Float64()/5)
		}
	}
	want := find(t, 0.8, samples)
	got := must(Find(t.Context(), Resources{Memory: budget.NewAccount(40_000), ScratchDir: t.TempDir()}, datasetOf(t, samples), 0.8, nil))
	if want.Count < 100 || got.heapBytes != 0 || !reflect.DeepEqual(got.Page(0, 3000, 100), want.Page(0, 3000, 100)) {
		t.Errorf("got %d groups, in %d bytes of the heap; want the same %d", got.Count, got.heapBytes, want.Count)
	}
}

// Comparing all pairs of these would not finish.
func TestManyCopiesOfOnePage(t *testing.T) {
	const n = 50_000
	random := rand.New(rand.NewPCG(1, 2))
	page, samples := randomIDs(random, 40), make([][]int64, n)
	for i := range samples {
		samples[i] = append(slices.Clone(page), int64(i))
	}
	g := find(t, 0.8, samples)
	if got := fmt.Sprint(g.Page(0, 10, 2), g.Of(7, n-2, 10).Members); got != "[{50000 0.9474 [0 1]}] [49998 49999]" {
		t.Errorf("got %s", got)
	}
}

func TestAPairRepeatsOnlyWithBothSides(t *testing.T) {
	chosen, rejected := find(t, 0.8, [][]int64{{1}, {2}, {1}, {1}, {3}}), find(t, 0.8, [][]int64{{7}, {8}, {8}, {8}, {7}})
	if got := slices.Collect(chosen.RepeatedPairs(rejected).All()); !slices.Equal(got, []int64{3}) {
		t.Errorf("got %v", got)
	}
}

func TestLongDocumentsAreSampled(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	book, loop := randomIDs(random, 5*maxSpans), slices.Repeat(randomIDs(random, 50), maxSpans/10)
	samples := [][]int64{book, edited(random, book, 0.92), edited(random, book, 0.7), loop, loop[:54]}
	groups := find(t, 0.8, samples).Page(0, 10, 10)
	if len(groups) != 2 || groups[0].Count != 2 || math.Abs(groups[0].Similarity-0.92) > 0.01 || fmt.Sprint(groups[1]) != "{2 1 [3 4]}" {
		t.Errorf("got %v", groups)
	}
}

func TestSketchesAreCachedByShard(t *testing.T) {
	r := Resources{Cache: must(storage.NewStore().OpenCache(t.Context(), t.TempDir(), 0)), Memory: budget.NewAccount(1 << 20)}
	d := datasetOf(t, [][]int64{{1, 2, 3}}, [][]int64{{4, 5, 6}})
	for _, shard := range d.Shards {
		if err := Sketch(t.Context(), r, dataset.New([]*dataset.Shard{shard}, d.Tokenization), 0.9, nil); err != nil {
			t.Fatal(err)
		}
	}
	d.Shards[1].IDs = d.Shards[0].IDs // Only a scan can tell.
	if cached := must(Find(t.Context(), r, d, 0.8, nil)); cached.Count != 0 {
		t.Error("the shards were read again")
	}
	if r.Cache = nil; must(Find(t.Context(), r, d, 0.8, nil)).Count != 1 {
		t.Error("a scan finds no duplicate")
	}
}
