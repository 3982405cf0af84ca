package order

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"laltweb/internal/dataset"
)

// Marks are sets of samples whose tokens are to be counted: for each source, a
// bitmap or nil for each kind of mark. A source with no marks may have no list.
type Marks [][]dataset.Bitmap

// A Stretch counts the tokens that some steps consume.
type Stretch struct {
	First, Last int64
	// BySource is by place in the run's sources, and ByMark by kind.
	BySource, ByMark []int64
	// Marked counts the tokens of samples that have any mark.
	Marked int64
}

// Tally cuts the steps from first to last into at most n stretches, whose
// lengths differ by one at most, and counts their tokens. It reads no file.
func (r *Run) Tally(ctx context.Context, first, last, n int64, marks Marks, progress *dataset.Progress) ([]Stretch, error) {
	marked, kinds := make([]dataset.Bitmap, len(r.Sources)), 0
	for source, bitmaps := range marks {
		marked[source], kinds = union(bitmaps), max(kinds, len(bitmaps))
	}
	newStretch := func(first, last int64) Stretch {
		return Stretch{First: first, Last: last, BySource: make([]int64, len(r.Sources)), ByMark: make([]int64, kinds)}
	}
	count := last - first + 1
	stretches := make([]Stretch, min(n, count))
	for i := range int64(len(stretches)) {
		stretches[i] = newStretch(first+i*count/int64(len(stretches)), first+(i+1)*count/int64(len(stretches))-1)
	}
	var mu sync.Mutex
	return stretches, r.walk(ctx, first, last, marked, progress, func(w *walker, from, to int64) {
		i, _ := slices.BinarySearchFunc(stretches, from, func(s Stretch, step int64) int { return cmp.Compare(s.Last, step) })
		for ; from <= to; i++ {
			part := newStretch(from, min(to, stretches[i].Last))
			for step := part.First; step <= part.Last; step++ {
				part.count(w, step, marks, marked)
			}
			mu.Lock()
			stretches[i].add(part)
			mu.Unlock()
			from = part.Last + 1
		}
	})
}

// count adds a step's tokens.
func (s *Stretch) count(w *walker, step int64, marks Marks, marked []dataset.Bitmap) {
	for _, row := range w.rows(step) {
		from := w.streams[row.stream]
		source, left := from.source(), from.tokens(row.at)
		s.BySource[source] += left
		for _, piece := range w.suspects(row) {
			tokens := min(piece.End-piece.Start, left)
			if left -= tokens; !marked[source].Has(piece.Index) {
				continue
			}
			s.Marked += tokens
			for kind, bitmap := range marks[source] {
				if bitmap.Has(piece.Index) {
					s.ByMark[kind] += tokens
				}
			}
		}
	}
}

func (s *Stretch) add(part Stretch) {
	s.Marked += part.Marked
	for i, tokens := range part.BySource {
		s.BySource[i] += tokens
	}
	for i, tokens := range part.ByMark {
		s.ByMark[i] += tokens
	}
}

// union returns nil if all the bitmaps are.
func union(bitmaps []dataset.Bitmap) (all dataset.Bitmap) {
	for _, bitmap := range bitmaps {
		if all == nil {
			all = slices.Clone(bitmap)
		}
		for i, word := range bitmap {
			all[i] |= word
		}
	}
	return all
}
