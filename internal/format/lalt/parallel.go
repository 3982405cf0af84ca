package lalt

import (
	"context"
	"slices"

	"laltweb/internal/dataset"
	"laltweb/internal/pool"
)

// walkAll indexes the intact records that the header counts.
//
// Records form a chain, so only the first one's place is known. Each stretch
// therefore starts from a guess, and counts only if the one before it ended
// exactly there. After a wrong guess the stretch is walked again.
func (r *reader) walkAll(ctx context.Context, p plan, advance func(int64)) (stretch, error) {
	if p.stretches == 1 { // Outside the pool, many small remote shards can wait at once.
		return r.walk(ctx, r.headerSize(), r.file.Size(), r.samples, advance)
	}
	bounds, err := r.guessBounds(ctx, p.stretches)
	if err != nil {
		return stretch{}, err
	}
	guessed, err := r.walkBetween(ctx, bounds, p.chainsPerTask, advance)
	if err != nil {
		return stretch{}, err
	}

	var runs []*dataset.Index
	end, left := r.headerSize(), r.samples
	for i, s := range guessed {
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

// walkBetween returns the stretch from each of bounds to the next, walked in parallel.
func (r *reader) walkBetween(ctx context.Context, bounds []int64, chainsPerTask int, advance func(int64)) ([]stretch, error) {
	n := len(bounds) - 1
	if chainsPerTask == 0 {
		read := make([]stretch, n)
		return read, pool.Parallel(ctx, n, func(_, i int) (err error) {
			read[i], err = r.walk(ctx, bounds[i], bounds[i+1], r.samples, advance)
			return err
		})
	}
	tasks := (n + chainsPerTask - 1) / chainsPerTask
	interleaved := make([][]stretch, tasks)
	err := pool.Parallel(ctx, tasks, func(_, i int) (err error) {
		interleaved[i], err = r.walkInterleaved(ctx, bounds[i*n/tasks:(i+1)*n/tasks+1], advance)
		return err
	})
	return slices.Concat(interleaved...), err
}
