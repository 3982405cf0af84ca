package lalt

import (
	"context"
	"slices"

	"laltweb/internal/dataset"
	"laltweb/internal/pool"
	"laltweb/internal/storage"
)

const (
	// A file is walked in this many stretches, within these sizes. Each costs a guess.
	stretches                       = 32
	smallestStretch, largestStretch = 32 << 20, 256 << 20
)

// A gait is a way to walk up to width neighbouring stretches in one task.
type gait struct {
	width int
	walk  func(ctx context.Context, bounds []int64, limit int64, advance func(int64)) ([]stretch, error)
}

func (r *reader) skimming() gait { return gait{abreast, r.skim} }

func (r *reader) reading() gait {
	return gait{1, func(ctx context.Context, bounds []int64, limit int64, advance func(int64)) ([]stretch, error) {
		s, err := r.walk(ctx, bounds[0], bounds[1], limit, advance)
		return []stretch{s}, err
	}}
}

// walkAll indexes the intact records that the header counts.
func (r *reader) walkAll(ctx context.Context, advance func(int64)) (stretch, error) {
	size := r.file.Size()
	n, meanRecord := int(max(min(size/smallestStretch, stretches), size/largestStretch)), size/max(r.samples, 1)
	if n <= 1 { // Outside the pool, many small remote shards can wait at once.
		return r.walk(ctx, r.headerSize(), size, r.samples, advance)
	}
	switch caching := r.file.Caching(); {
	case meanRecord > localWindow, meanRecord > guessableRecord && caching != storage.NotCached:
		return r.walk(ctx, r.headerSize(), size, r.samples, advance) // So few records are soon visited.
	case meanRecord >= skimmedRecord && n >= fewestAbreast && caching == storage.InLargePages:
		return r.walkInParallel(ctx, n, r.skimming(), advance)
	default:
		return r.walkInParallel(ctx, n, r.reading(), advance)
	}
}

// walkInParallel is walkAll in n stretches.
//
// Records form a chain, so only the first one's place is known. Each stretch
// therefore starts from a guess, and counts only if the one before it ended
// exactly there. After a wrong guess the stretch is walked again.
func (r *reader) walkInParallel(ctx context.Context, n int, g gait, advance func(int64)) (stretch, error) {
	bounds, err := r.guessBounds(ctx, n)
	if err != nil {
		return stretch{}, err
	}
	tasks := (n + g.width - 1) / g.width
	guessed := make([][]stretch, tasks)
	err = pool.Parallel(ctx, tasks, func(_, i int) (err error) {
		guessed[i], err = g.walk(ctx, bounds[i*n/tasks:(i+1)*n/tasks+1], r.samples, advance)
		return err
	})
	if err != nil {
		return stretch{}, err
	}

	var runs []*dataset.Index
	end, left := r.headerSize(), r.samples
	for i, s := range slices.Concat(guessed...) {
		if s.start != end || s.index.Len() > left {
			if s, err = r.walk(ctx, end, bounds[i+1], left, nil); err != nil {
				return stretch{}, err
			}
		}
		runs, end, left = append(runs, s.index), s.end, left-s.index.Len()
		if end < bounds[i+1] {
			break // Either damage or the header's count has ended the chain.
		}
	}
	return stretch{start: r.headerSize(), end: end, index: dataset.Join(runs...)}, nil
}
