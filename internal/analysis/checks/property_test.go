package checks

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"laltweb/internal/analysis"
	"laltweb/internal/analysis/compare"
	"laltweb/internal/analysis/counts"
	"laltweb/internal/analysis/duplicates"
	"laltweb/internal/dataset"
	"laltweb/internal/dataset/datasettest"
	"laltweb/internal/tensor"
	"laltweb/internal/vocab"
)

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// randomSample joins stretches that are, or only just fail to be, what the rules look for.
func randomSample(r *rand.Rand) (ids []int64) {
	for range r.IntN(6) {
		switch r.IntN(12) {
		case 0:
			span := make([]int64, 1+r.IntN(14))
			for i := range span {
				span[i] = pick[int64](r, 5, 6, 7, pad, 1<<41)
			}
			ids = append(ids, slices.Repeat(span, 34)[:32*len(span)+r.IntN(4)-2]...)
		case 1:
			spelled := pick(r, spellsEndOfText, []int64{byteLT, letterS, gt}, []int64{ltSlash, sGT}, []int64{lt, lt, sGT})
			ids = append(ids, spelled[:len(spelled)-r.IntN(2)]...)
		case 2:
			ids = append(ids, slices.Repeat([]int64{pick[int64](r, pad, eos, 0)}, r.IntN(40))...)
		case 3:
			ids = append(ids, pick[int64](r, -1, vocabSize, 70_000, counts.DenseIDs, 1<<40, int64(dataset.Surrogate32(1<<40))))
		case 4:
			ids = append(ids, words(r.IntN(500))...)
		default:
			ids = append(ids, pick[int64](r, bos, bos, eos, pad, unk, byteX, gt, 5))
		}
	}
	return ids
}

// randomRuns returns n values that seldom change.
func randomRuns(r *rand.Rand, n int, a, b int64) []int64 {
	values := make([]int64, n)
	for i := range values {
		if i == 0 && r.IntN(3) == 0 || r.IntN(n) == 0 {
			a, b = b, a
		}
		values[i] = a
	}
	return values
}

func randomDataset(t *testing.T, r *rand.Rand, tokenization dataset.Tokenization, pool rows) (*dataset.Dataset, []naiveSample) {
	t.Helper()
	var shards []*dataset.Shard
	var naive []naiveSample
	for range 1 + r.IntN(3) {
		var samples, labels, attention rows
		hasLabels, hasAttention := r.IntN(2) == 0, r.IntN(3) == 0
		for range r.IntN(pick(r, 12, 12, 12, 12, 150)) { // Ordinary samples are told apart 64 at a time.
			s := naiveSample{Tokenization: tokenization, ids: pick(r, pick(r, pool...), doc(pick(r, pool...)...), randomSample(r))}
			if hasLabels {
				s.labels = randomRuns(r, len(s.ids), 5, masked)
			}
			if hasAttention {
				s.attention = randomRuns(r, len(s.ids), 1, 0)
			}
			samples, labels, attention, naive = append(samples, s.ids), append(labels, s.labels), append(attention, s.attention), append(naive, s)
		}
		dtype := tensor.Int64
		if all := append(slices.Concat(samples...), 0); slices.Max(all) <= math.MaxInt32 {
			dtype = pick(r, tensor.Int32, tensor.Int64)
		}
		shard := datasettest.Shard(t, dtype, r.IntN(2), samples)
		if hasLabels || hasAttention {
			shard = datasettest.Shard(t, dtype, 0, samples)
		}
		if hasLabels {
			shard.Labels = datasettest.Column(t, tensor.Int64, labels)
		}
		if hasAttention {
			shard.Attention = datasettest.Column(t, tensor.Int8, attention)
		}
		shards = append(shards, shard)
	}
	return dataset.New(shards, tokenization), naive
}

func TestAnalysesAgreeWithNaiveOnes(t *testing.T) {
	known := tokenizer(t)
	eosPads, noPad := known, known
	eosPads.Pad, noPad.Pad = eos, vocab.None
	seen := map[mark]bool{}
	for seed := range uint64(200) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			r := rand.New(rand.NewPCG(seed, 0))
			tokenization, pool := pick(r, known, known, eosPads, noPad, datasettest.NoTokenizer), rows{randomSample(r), randomSample(r), {5}}
			a := resources(nil, pick[int64](r, 200, 1<<20))
			a.BlockTokens = pick[int64](r, 0, 0, 3, 33, 400, 450)
			d, samples := randomDataset(t, r, tokenization, pool)
			o := analyze(t, a, d)
			checkCounts(t, o.Counts, d.VocabSize, samples)
			checkMarks(t, o.Evidence, samples, seen)
			checkDuplicates(t, a, o.duplicates, samples)

			other, otherSamples := randomDataset(t, r, tokenization, pool)
			checkComparison(t, compared(t, a, o.Observations, analyze(t, a, other).Observations), samples, otherSamples)
		})
	}
	if len(seen) != len(naiveMarks) {
		t.Errorf("only these marks came up: %v", seen)
	}
}

func same(t *testing.T, what string, want, got any) {
	t.Helper()
	if diff := gocmp.Diff(want, got, cmpopts.EquateEmpty(), cmpopts.EquateApprox(0, 1e-9)); diff != "" {
		t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

func naiveCounts(samples []naiveSample) (counts map[int64]int64, total int64) {
	counts = map[int64]int64{}
	for _, s := range samples {
		for _, id := range s.ids {
			counts[id]++
			total++
		}
	}
	return counts, total
}

func checkCounts(t *testing.T, got *counts.Counts, vocabSize int64, samples []naiveSample) {
	t.Helper()
	byID, total := naiveCounts(samples)
	trained, entropy := total, 0.0
	for _, s := range samples {
		trained -= int64(len(s.labels) - len(slices.DeleteFunc(slices.Clone(s.labels), func(label int64) bool { return label == masked })))
	}
	for _, count := range byID {
		entropy += float64(count) / float64(total) * math.Log2(float64(total)/float64(count))
	}
	same(t, "figures", []any{len(byID), trained, entropy}, []any{len(got.Used), got.Trained, got.Entropy})

	for id := range vocabSize {
		byID[id] += 0
	}
	for order, sign := range map[counts.Order]int64{counts.ByID: 0, counts.RarestFirst: 1, counts.CommonestFirst: -1} {
		var want, listed []analysis.TokenCount
		for _, id := range slices.Sorted(maps.Keys(byID)) {
			want = append(want, analysis.TokenCount{ID: id, Count: byID[id]})
		}
		slices.SortStableFunc(want, func(a, b analysis.TokenCount) int { return cmp.Compare(sign*a.Count, sign*b.Count) })
		list := got.List(order, nil, "")
		for i := range list.Len {
			listed = append(listed, list.At(i))
		}
		if !slices.Equal(want, listed) {
			t.Fatalf("by %s: want %v, got %v", order, want, listed)
		}
	}
}

func checkMarks(t *testing.T, e *Evidence, samples []naiveSample, seen map[mark]bool) {
	t.Helper()
	named, places := map[mark][]int64{}, map[mark][]int64{}
	var padding, byteTokens int64
	for i, s := range samples {
		marks, n := s.marks()
		padding += int64(n)
		for m, position := range marks {
			named[m], places[m], seen[m] = append(named[m], int64(i)), append(places[m], int64(i), int64(position)), true
		}
		for _, id := range s.ids {
			if s.Vocabulary != nil && (id == byteX || id == byteLT) {
				byteTokens++
			}
		}
	}
	same(t, "padding", padding, e.total(paddingTokens))
	same(t, "byte tokens", byteTokens, e.total(figure(fallbacks[0].name)))
	for _, m := range naiveMarks {
		var gotNamed, gotPlaces []int64
		if f := e.marked(m); f != nil {
			selected, _ := f.Select(t.Context(), nil)
			gotNamed = slices.Collect(selected.All())
			same(t, "count", selected.Len(), f.Count)
			for _, example := range f.Examples {
				gotPlaces = append(gotPlaces, example.Sample, example.Position)
			}
			var located []int64
			for _, example := range must(f.Locate(t.Context(), gotNamed)) {
				located = append(located, example.Sample, example.Position)
			}
			same(t, fmt.Sprint("every place of mark ", m), places[m], located)
		}
		same(t, fmt.Sprint("samples of mark ", m), named[m], gotNamed)
		same(t, fmt.Sprint("places of mark ", m), places[m][:min(len(places[m]), 2*maxExamples)], gotPlaces)
	}
}

func checkDuplicates(t *testing.T, r analysis.Resources, got *duplicates.Duplicates, samples []naiveSample) {
	t.Helper()
	sets := map[string][]int64{}
	var repeats []int64
	for i, s := range samples {
		key := fmt.Sprint(s.ids)
		if sets[key] = append(sets[key], int64(i)); len(sets[key]) > 1 {
			repeats = append(repeats, int64(i))
		}
	}
	var groups []duplicates.Group
	for _, set := range sets {
		if len(set) > 1 {
			groups = append(groups, duplicates.Group{Count: int64(len(set)), Samples: set[:min(len(set), 100)]})
		}
	}
	slices.SortFunc(groups, func(a, b duplicates.Group) int { return int(cmp.Or(b.Count-a.Count, a.Samples[0]-b.Samples[0])) })
	if !slices.Equal(repeats, slices.Collect(got.Repeats.All())) {
		t.Fatal("the repeats differ")
	}
	for _, group := range groups[:min(len(groups), 2)] {
		all := sets[fmt.Sprint(samples[group.Samples[0]].ids)]
		last := all[len(all)-1:]
		same(t, "original", all[:1], must(got.Originals(t.Context(), r, last)))
		if !slices.Equal(all, slices.Collect(must(duplicates.Copies(t.Context(), r, got.Examples, last[0], nil)).All())) {
			t.Fatal("the copies differ")
		}
	}
	same(t, "groups", groups, got.Groups)
	same(t, "number of groups", int64(len(groups)), got.GroupCount)
}

func checkComparison(t *testing.T, got *compare.Comparison, own, other []naiveSample) {
	t.Helper()
	firsts := map[string]int64{}
	for i, s := range slices.Backward(other) {
		firsts[s.core()] = int64(i)
	}
	var pairs []duplicates.Pair
	for i, s := range own {
		if first, ok := firsts[s.core()]; ok {
			pairs = append(pairs, duplicates.Pair{Sample: int64(i), Other: first})
		}
	}
	same(t, "shared", int64(len(pairs)), got.Samples.Len())
	for _, from := range []int{0, len(pairs) / 2} {
		to := min(from+150, len(pairs))
		same(t, "pairs", pairs[from:to], must(got.Pairs(t.Context(), int64(from), int64(to))))
	}

	p, n := naiveCounts(own)
	q, m := naiveCounts(other)
	if n == 0 || m == 0 {
		same(t, "no divergence", true, math.IsNaN(got.Divergence))
		return
	}
	// The divergence is the mixture's entropy less the mean of the two.
	term := func(share float64) float64 { return -share * math.Log2(max(share, 1e-300)) }
	var divergence, largest float64
	ids := maps.Clone(p)
	maps.Copy(ids, q)
	for id := range ids {
		a, b := float64(p[id])/float64(n), float64(q[id])/float64(m)
		divergence, largest = divergence+term((a+b)/2)-(term(a)+term(b))/2, max(largest, math.Abs(a-b))
	}
	same(t, "divergence", divergence, got.Divergence)
	if largest > 0 {
		same(t, "largest shift", largest, math.Abs(got.Shifts[0].Shift))
	}
}
