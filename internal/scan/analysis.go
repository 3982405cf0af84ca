package scan

import (
	"context"
	"sync"

	"golang.org/x/sync/errgroup"

	"laltweb/internal/dataset"
)

// loadsAtOnce is high because a shared cache mostly makes its reader wait.
const loadsAtOnce = 32

// An Analysis is a scan whose results are cached. A result may depend on its
// own shard only, and numbers samples as the shard does. A changed shard is
// then redone alone, and machines can share the work.
type Analysis[R any] struct {
	Options
	Store[R]
	// NewVisitor is called once for each worker that has a part to read.
	NewVisitor func() Visitor[R]
	// Merge adds the result of a shard's next part to that of the parts before
	// it. Only [Analysis.ByShard] needs it.
	Merge func(whole *R, next R)
}

// ByShard calls done with the result of each shard that has samples, from the
// cache or from a scan. Calls come one at a time, in no set order.
func (a Analysis[R]) ByShard(ctx context.Context, d *dataset.Dataset, done func(shard int, result R)) error {
	var mu sync.Mutex
	deliver := func(shard int, result R) {
		mu.Lock()
		defer mu.Unlock()
		done(shard, result)
	}
	cached, err := a.loadShards(ctx, d, deliver)
	if err != nil {
		return err
	}
	var parts []Part
	mergers := make([]*merger[R], len(d.Shards))
	for shard := range d.Shards {
		if !cached[shard] {
			first := len(parts)
			parts = append(parts, ShardParts(d, shard)...)
			mergers[shard] = &merger[R]{merge: a.Merge, first: first, next: first, end: len(parts)}
		}
	}
	return Walk(ctx, parts, a.Options, func() func(*Task) error {
		visit := a.NewVisitor()
		return func(task *Task) error {
			result, err := visit(task)
			if err != nil {
				return err
			}
			if whole, complete := mergers[task.ShardIndex].add(task.Index, result); complete {
				a.PutShard(task.Shard, whole)
				deliver(task.ShardIndex, whole)
			}
			return nil
		}
	})
}

// loadShards delivers the results that the cache has, and reports which those are.
func (a Analysis[R]) loadShards(ctx context.Context, d *dataset.Dataset, deliver func(int, R)) ([]bool, error) {
	cached := make([]bool, len(d.Shards))
	var group errgroup.Group
	group.SetLimit(loadsAtOnce)
	for i, shard := range d.Shards {
		group.Go(func() error {
			if ctx.Err() != nil || shard.Samples().Len() == 0 {
				return ctx.Err()
			}
			var result R
			if result, cached[i] = a.GetShard(shard); cached[i] {
				a.Progress.Expect(shard.Samples().Tokens())
				a.Progress.Advance(shard.Samples().Tokens())
				deliver(i, result)
			}
			return nil
		})
	}
	return cached, group.Wait()
}

// ByPart calls done with the result of each part, from the cache or from a
// scan. It suits results that grow with the data, as only one for each worker
// is held. Calls come from all workers at once, and a result may borrow its
// visitor's memory until done returns.
func (a Analysis[R]) ByPart(ctx context.Context, parts []Part, done func(task *Task, result R) error) error {
	return Walk(ctx, parts, a.Options, func() func(*Task) error {
		visitor := sync.OnceValue(a.NewVisitor)
		return func(task *Task) (err error) {
			result, cached := a.GetPart(task.Part.Part)
			if cached {
				a.Progress.Advance(task.Tokens)
				return done(task, result)
			}
			if result, err = visitor()(task); err != nil {
				return err
			}
			a.PutPart(task.Part.Part, result)
			return done(task, result)
		}
	})
}

// A merger joins the results of one shard's parts in order, though they arrive in any.
type merger[R any] struct {
	merge func(whole *R, next R)
	// The shard's parts have the indexes from first up to end.
	first, end int

	mu    sync.Mutex
	next  int
	whole R
	early map[int]R
}

// add returns the shard's result once it has every part's.
func (m *merger[R]) add(index int, result R) (whole R, complete bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if index != m.next {
		if m.early == nil {
			m.early = map[int]R{}
		}
		m.early[index] = result
		return whole, false
	}
	for ready := true; ready; result, ready = m.early[m.next] {
		if m.next == m.first {
			m.whole = result
		} else {
			m.merge(&m.whole, result)
		}
		delete(m.early, m.next)
		m.next++
	}
	if m.next < m.end {
		return whole, false
	}
	whole, m.whole = m.whole, whole
	return whole, true
}
