package order

import (
	"context"
	"slices"
	"sync"

	"laltweb/internal/dataset"
	"laltweb/internal/pool"
)

// rowsPerTask keeps a task short enough to take turns with others.
const rowsPerTask = 1 << 18

// A walker goes through steps on one goroutine, and looks up only the rows that may hold a marked sample.
type walker struct {
	*Run
	// near has each stream's test, or nil if its source has no marks.
	near   []func(at int64) bool
	slots  []slot
	pieces []Piece
}

// walk calls visit, in parallel, with stretches of the steps from first to
// last. Marked has a bitmap, or nil, for each source.
func (r *Run) walk(ctx context.Context, first, last int64, marked []dataset.Bitmap, progress *dataset.Progress, visit func(w *walker, first, last int64)) error {
	near := make([]func(int64) bool, len(r.streams))
	progress.Expect(last - first + 1)
	err := pool.Parallel(ctx, len(r.streams), func(_, i int) error {
		if marks := marked[r.streams[i].source()]; marks != nil {
			near[i] = r.streams[i].near(marks)
		}
		return nil
	})
	if err != nil {
		return err
	}
	stretch := max(1, rowsPerTask/int64(len(r.loader.draw(nil, last-r.First))))
	return pool.Parallel(ctx, int(ceilDiv(last-first+1, stretch)), func(_, i int) error {
		from := first + int64(i)*stretch
		to := min(from+stretch-1, last)
		visit(&walker{Run: r, near: near}, from, to)
		progress.Advance(to - from + 1)
		return nil
	})
}

// rows returns those of a step. They last until the next call.
func (w *walker) rows(step int64) []slot {
	w.slots = w.loader.draw(w.slots[:0], step-w.First)
	return w.slots
}

// suspects returns a row's pieces if one may be of a marked sample. They last until the next call.
func (w *walker) suspects(row slot) []Piece {
	if near := w.near[row.stream]; near == nil || !near(row.at) {
		return nil
	}
	w.pieces = w.streams[row.stream].pieces(w.pieces[:0], row.at)
	return w.pieces
}

// Seen returns the steps that hold any token of one of a source's samples, in order.
func (r *Run) Seen(ctx context.Context, source int, sample int64, progress *dataset.Progress) ([]int64, error) {
	marked := make([]dataset.Bitmap, len(r.Sources))
	marked[source] = dataset.NewBitmap(r.Sources[source].Data.Len())
	marked[source].Set(sample)
	var mu sync.Mutex
	steps := []int64{}
	err := r.walk(ctx, r.First, r.Last(), marked, progress, func(w *walker, first, last int64) {
		holds := func(row slot) bool {
			return slices.ContainsFunc(w.suspects(row), func(piece Piece) bool { return piece.Index == sample })
		}
		for step := first; step <= last; step++ {
			if slices.ContainsFunc(w.rows(step), holds) {
				mu.Lock()
				steps = append(steps, step)
				mu.Unlock()
			}
		}
	})
	slices.Sort(steps)
	return steps, err
}
