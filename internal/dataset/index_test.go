package dataset

import (
	"math"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	_ "laltweb/internal/fixedseed"
)

// drawLengths mixes empty, short and very long samples, in runs that become segments.
func drawLengths(t *rapid.T) (*Dataset, []int64) {
	length := rapid.OneOf(rapid.Int64Range(0, 5), rapid.Int64Range(0, 300), rapid.Int64Range(denseLengths-2, denseLengths+2))
	var shards []*Shard
	var all []int64
	for _, run := range rapid.SliceOfN(rapid.SliceOfN(length, 0, 60), 0, 4).Draw(t, "runs") {
		run = slices.Repeat(run, rapid.SampledFrom([]int{1, 1, 1, 100}).Draw(t, "repeats"))
		var builder IndexBuilder
		for _, n := range run {
			builder.Add(n)
		}
		layout, err := LoadLayout((&Layout{Index: builder.Finish()}).Sections())
		if err != nil {
			t.Fatal(err)
		}
		shards, all = append(shards, &Shard{Layout: layout}), append(all, run...)
	}
	return New(shards, Tokenization{}), all
}

func drawRange(t *rapid.T) Range {
	lo := rapid.Int64Range(0, 200).Draw(t, "lo")
	return Range{lo, rapid.OneOf(rapid.Int64Range(lo, 400), rapid.Just(AnyLength.Hi)).Draw(t, "hi")}
}

func TestIndexAgreesWithRunningSums(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d, lengths := drawLengths(t)
		starts := []int64{0}
		for i, want := range lengths {
			if start, length := d.Span(int64(i)); start != starts[i] || length != want {
				t.Fatalf("sample %d is at %d+%d, want %d+%d", i, start, length, starts[i], want)
			}
			for _, position := range []int64{0, want - 1}[:min(want, 2)] {
				if sample, at := d.Locate(starts[i] + position); sample != int64(i) || at != position {
					t.Fatalf("token %d of sample %d is located at %d of %d", position, i, at, sample)
				}
			}
			starts = append(starts, starts[i]+want)
		}
		first := rapid.IntRange(0, len(lengths)).Draw(t, "first")
		bounds := make([]int64, rapid.IntRange(0, len(starts)-first).Draw(t, "n"))
		if d.Bounds(bounds, int64(first)); !slices.Equal(bounds, starts[first:][:len(bounds)]) || d.Tokens() != starts[len(lengths)] {
			t.Fatalf("bounds from %d are %v", first, bounds)
		}
	})
}

func TestSummaryAgreesWithSorting(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d, lengths := drawLengths(t)
		got, ok := d.Lengths.Summary()
		if n := len(lengths); ok != (n > 0) {
			t.Fatalf("%d samples, but ok is %v", n, ok)
		} else if !ok {
			return
		}
		slices.Sort(lengths)
		percentile := func(p int) int64 { return lengths[(len(lengths)*p+99)/100-1] }
		want := Summary{Min: lengths[0], Max: percentile(100), P50: percentile(50), P90: percentile(90), P99: percentile(99)}
		want.Mean = float64(d.Tokens()) / float64(len(lengths))
		for _, length := range lengths {
			want.Std += (float64(length) - want.Mean) * (float64(length) - want.Mean) / float64(len(lengths))
		}
		want.Std = math.Sqrt(want.Std)
		if diff := cmp.Diff(want, got, cmpopts.EquateApprox(1e-9, 1e-9)); diff != "" {
			t.Fatal(diff)
		}
	})
}

func TestHistogramAgreesWithCounting(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d, lengths := drawLengths(t)
		within, bins := drawRange(t), rapid.IntRange(1, 80).Draw(t, "bins")
		h := d.Lengths.Within(within).Histogram(bins, rapid.Bool().Draw(t, "log"))
		lengths = slices.DeleteFunc(lengths, func(n int64) bool { return !within.Holds(n) })
		if len(lengths) == 0 {
			if len(h.Edges)+len(h.Counts) > 0 {
				t.Fatalf("no samples, but %v", h)
			}
			return
		}
		n := len(h.Edges) - 1
		if n > bins || h.Edges[0] != slices.Min(lengths) || h.Edges[n] != slices.Max(lengths)+1 || !slices.IsSorted(h.Edges) {
			t.Fatalf("edges %v", h.Edges)
		}
		counts, tokens := make([]int64, n), make([]int64, n)
		for _, length := range lengths {
			bin := slices.IndexFunc(h.Edges, func(edge int64) bool { return edge > length }) - 1
			counts[bin], tokens[bin] = counts[bin]+1, tokens[bin]+length
		}
		if !slices.Equal(h.Counts, counts) || !slices.Equal(h.Tokens, tokens) {
			t.Fatalf("got %v, want %v and %v", h, counts, tokens)
		}
	})
}

func TestSelectAndSortAgreeWithNaiveOnes(t *testing.T) {
	ctx := t.Context()
	rapid.Check(t, func(t *rapid.T) {
		d, lengths := drawLengths(t)
		within, odd := drawRange(t), NewSelection(d.Len())
		var want []int64
		for i := int64(1); i < d.Len(); i += 2 {
			odd.Add(i)
		}
		among := rapid.SampledFrom([]*Selection{nil, odd}).Draw(t, "among")
		for i, length := range lengths {
			if within.Holds(length) && (among == nil || i%2 == 1) {
				want = append(want, int64(i))
			}
		}
		selection, err := d.Select(ctx, within, among, nil)
		if got := slices.Collect(selection.All()); err != nil || !slices.Equal(got, want) || selection.Len() != int64(len(want)) {
			t.Fatalf("selected %v (%v), want %v", got, err, want)
		}
		for rank, sample := range want {
			if got := selection.At(int64(rank)); got != sample {
				t.Fatalf("member %d is %d, want %d", rank, got, sample)
			}
		}

		sign := rapid.SampledFrom([]int64{1, -1}).Draw(t, "sign")
		slices.SortStableFunc(want, func(a, b int64) int { return int(sign * (lengths[a] - lengths[b])) })
		from, n := rapid.IntRange(0, len(want)).Draw(t, "from"), rapid.IntRange(0, 200).Draw(t, "n")
		got, err := d.SortByLength(ctx, within, among, sign < 0, int64(from), int64(n))
		if want = want[from:min(from+n, len(want))]; err != nil || !slices.Equal(got, want) {
			t.Fatalf("sorted %v (%v), want %v", got, err, want)
		}
	})
}
