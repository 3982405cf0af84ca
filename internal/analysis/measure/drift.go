package measure

import (
	"context"
	"math"
	"sync"

	"laltweb/internal/dataset"
	"laltweb/internal/scan"
)

// AddDivergences counts the tokens of each stretch, and sets them against the whole dataset's.
func (m Map) AddDivergences(ctx context.Context, d *dataset.Dataset, whole TokenCounts, progress *dataset.Progress) error {
	parts, binOf := m.cut(d)
	bins := make([]stretchCounts, len(m))
	for _, bin := range binOf {
		bins[bin].partsLeft++
	}
	return scan.Walk(ctx, parts, scan.Options{Progress: progress}, func() func(*scan.Task) error {
		return func(task *scan.Task) error {
			counts, err := countTokens(task, d.VocabSize)
			if err != nil {
				return err
			}
			stretch := &m[binOf[task.Index]]
			if all := bins[binOf[task.Index]].add(counts); all != nil && stretch.Tokens > 0 {
				stretch.Divergence = new(divergence(all, stretch.Tokens, whole, d.Tokens()))
			}
			return nil
		}
	})
}

// cut divides the dataset's parts where stretches meet, and returns the stretch that each is in.
func (m Map) cut(d *dataset.Dataset) (parts []scan.Part, binOf []int) {
	bin := 0
	for _, rest := range scan.Parts(d) {
		for rest.First < rest.End {
			if rest.Base+rest.First == m[bin].samples().End {
				bin++
			}
			part := rest
			part.End = min(rest.End, m[bin].samples().End-rest.Base)
			start, _ := d.Span(part.Base + part.First)
			lastStart, lastLength := d.Span(part.Base + part.End - 1)
			part.Tokens = lastStart + lastLength - start
			parts, binOf, rest.First = append(parts, part), append(binOf, bin), part.End
		}
	}
	return parts, binOf
}

func countTokens(task *scan.Task, vocabSize int64) (*dataset.Tally, error) {
	counts := &dataset.Tally{DenseLimit: tableIDs}
	counts.Reach(int(min(vocabSize, tableIDs)))
	return counts, task.Blocks(func(b *dataset.Block) error {
		for i := range b.Len() {
			for at, id := range b.Sample(i) {
				if uint(id) < uint(len(counts.Dense)) {
					counts.Dense[id]++
				} else {
					counts.Add(b.Exact(int(b.Starts[i])+at), 1)
				}
			}
		}
		return nil
	})
}

// stretchCounts gathers the counts of one stretch's parts. Parts start in order, so few stretches hold counts at a time.
type stretchCounts struct {
	mu        sync.Mutex
	partsLeft int
	counts    *dataset.Tally
}

// add returns the stretch's counts once it has every part's.
func (s *stretchCounts) add(counts *dataset.Tally) *dataset.Tally {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.counts != nil {
		counts.Merge(s.counts)
	}
	s.counts = nil
	if s.partsLeft--; s.partsLeft > 0 {
		s.counts = counts
		return nil
	}
	return counts
}

// divergence is Jensen and Shannon's, in bits, between a part of some tokens and all of them.
func divergence(part *dataset.Tally, partTokens int64, whole TokenCounts, wholeTokens int64) (bits float64) {
	lacking := wholeTokens
	for id, count := range part.All() {
		p, q := float64(count)/float64(partTokens), float64(whole.Of(id))/float64(wholeTokens)
		bits += (float64(p*math.Log2(2*p/(p+q))) + float64(q*math.Log2(2*q/(p+q)))) / 2
		lacking -= whole.Of(id)
	}
	// An id that the part lacks adds half of its share of the whole.
	return min(max(bits+float64(lacking)/float64(wholeTokens)/2, 0), 1)
}
