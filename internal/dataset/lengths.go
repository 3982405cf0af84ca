package dataset

import (
	"iter"
	"math"
	"slices"
	"sync"

	"laltweb/internal/pool"
)

// Lengths is a table from length to the number of samples that have it. Every
// figure about lengths comes from it, without a pass over the samples.
type Lengths struct {
	values []int64 // distinct, ascending
	// The samples, and their tokens, that are shorter than each value; then the totals.
	samples, tokens []int64
}

func newLengths(t *Tally) Lengths {
	n := 0
	for range t.All() {
		n++
	}
	l := Lengths{values: make([]int64, 0, n), samples: make([]int64, 1, n+1), tokens: make([]int64, 1, n+1)}
	for length, count := range t.All() {
		l.samples = append(l.samples, l.samples[len(l.values)]+count)
		l.tokens = append(l.tokens, l.tokens[len(l.values)]+count*length)
		l.values = append(l.values, length)
	}
	return l
}

// Lengths returns the index's table.
func (x *Index) Lengths() Lengths {
	const segmentsPerWorker = 256 // Fewer are not worth a goroutine.
	tallies := make([]Tally, min(len(x.segments)/segmentsPerWorker+1, pool.Workers()))
	count := func(worker int) {
		for i := worker; i < len(x.segments); i += len(tallies) {
			tallies[worker].AddPacked(x.segments[i].lengths)
		}
	}
	var others sync.WaitGroup
	for worker := 1; worker < len(tallies); worker++ {
		others.Go(func() { count(worker) })
	}
	count(0)
	others.Wait()
	for i := range tallies[1:] {
		tallies[0].Merge(&tallies[1+i])
	}
	return newLengths(&tallies[0])
}

// Samples returns the number of samples.
func (l Lengths) Samples() int64 { return l.samples[len(l.values)] - l.samples[0] }

// Tokens returns the sum of all lengths.
func (l Lengths) Tokens() int64 { return l.tokens[len(l.values)] - l.tokens[0] }

// All yields each length that occurs, shortest first, with its count.
func (l Lengths) All() iter.Seq2[int64, int64] {
	return func(yield func(length, count int64) bool) {
		for i, length := range l.values {
			if !yield(length, l.samples[i+1]-l.samples[i]) {
				return
			}
		}
	}
}

// Within returns the part of the table that is in a range.
func (l Lengths) Within(r Range) Lengths {
	lo, _ := slices.BinarySearch(l.values, r.Lo)
	hi, found := slices.BinarySearch(l.values, r.Hi)
	if found {
		hi++
	}
	hi = max(lo, hi)
	return Lengths{values: l.values[lo:hi], samples: l.samples[lo : hi+1], tokens: l.tokens[lo : hi+1]}
}

// A Summary describes lengths. Percentiles are numpy's inverted_cdf, and Std
// is the population's.
type Summary struct {
	Min, Max      int64
	Mean, Std     float64
	P50, P90, P99 int64
}

// Summary reports false when there are no samples.
func (l Lengths) Summary() (Summary, bool) {
	n := float64(l.Samples())
	if n == 0 {
		return Summary{}, false
	}
	mean, squares := float64(l.Tokens())/n, 0.0
	for length, count := range l.All() {
		deviation := float64(length) - mean
		squares += float64(float64(count) * deviation * deviation) // The conversion forbids fusing, which differs by processor.
	}
	percentile := func(q float64) int64 { return l.values[l.rowOfRank(int64(math.Ceil(n*q))-1)] }
	return Summary{
		Min: l.values[0], Max: l.values[len(l.values)-1],
		Mean: mean, Std: math.Sqrt(squares / n),
		P50: percentile(0.5), P90: percentile(0.9), P99: percentile(0.99),
	}, true
}

// rowOfRank finds the length of the sample that has rank shorter ones before it.
func (l Lengths) rowOfRank(rank int64) int { return firstAbove(l.samples[1:], l.samples[0]+rank) }

// A Histogram has in bin i the lengths from Edges[i] up to but excluding Edges[i+1].
type Histogram struct {
	Edges  []int64 `json:"edges"`
	Counts []int64 `json:"counts"`
	Tokens []int64 `json:"tokens"`
}

// Histogram spreads at most bins bins over the lengths, of equal width or of
// equal ratio. Edges that round to one integer merge.
func (l Lengths) Histogram(bins int, logarithmic bool) Histogram {
	h := Histogram{Edges: []int64{}, Counts: []int64{}, Tokens: []int64{}}
	if len(l.values) == 0 {
		return h
	}
	first, last := l.values[0], l.values[len(l.values)-1]+1
	h.Edges = append(h.Edges, first)
	if logarithmic && first == 0 && bins > 1 {
		// No ratio leads up from 0, so empty samples get a bin to themselves.
		h.Edges, first, bins = append(h.Edges, 1), 1, bins-1
	}
	for i := 1; i < bins; i++ {
		edge := float64(first) + float64(last-first)*float64(i)/float64(bins)
		if logarithmic {
			edge = float64(first) * math.Pow(float64(last)/float64(first), float64(i)/float64(bins))
		}
		h.Edges = append(h.Edges, int64(math.RoundToEven(edge)))
	}
	h.Edges = slices.Compact(append(h.Edges, last))
	for i := range len(h.Edges) - 1 {
		bin := l.Within(Range{h.Edges[i], h.Edges[i+1] - 1})
		h.Counts = append(h.Counts, bin.Samples())
		h.Tokens = append(h.Tokens, bin.Tokens())
	}
	return h
}
