package catalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"laltweb/internal/dataset"
	"laltweb/internal/pool"
)

// ErrBusy reports that too much work is under way to start more.
var ErrBusy = errors.New("too many scans are under way")

// Pending is the error of a wait that reached its deadline. The work goes on.
type Pending struct {
	State    State   `json:"state"`
	Progress float64 `json:"progress"`
}

func (p *Pending) Error() string { return fmt.Sprintf("still %s (%.0f%%)", p.State, 100*p.Progress) }

func interrupted(ctx context.Context, state State, progress float64) error {
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return &Pending{State: state, Progress: progress}
	}
	return context.Cause(ctx)
}

// A Job is a computation on one revision of something, usually an [Entry].
type Job[T any] struct {
	// Key is equal for equal computations on one owner.
	Key string
	// Keep holds the result for as long as the owner lasts. Other results go
	// when they are least recently used, weighed by their Size method if they have one.
	Keep bool
	// Work may run other jobs with its ctx, and then shows their progress.
	Work func(ctx context.Context, progress *dataset.Progress) (T, error)
}

// An Owner is what jobs belong to. They end, and their results go, with it.
type Owner interface {
	scope() (*Catalog, context.Context)
}

func (e *Entry) scope() (*Catalog, context.Context) { return e.catalog, e.lifetime }

// Do returns the job's result: the remembered one, or that of the run under
// way, or of a new run. If ctx reaches its deadline first, the error is a
// [*Pending] and the work goes on for the next poll. Work that nobody waits
// for or polls is cancelled. Failures are not remembered.
func (j Job[T]) Do(ctx context.Context, owner Owner) (result T, err error) {
	c, lifetime := owner.scope()
	parent, _ := ctx.Value(runKey{}).(*run)
	r, err := c.jobs.join(lifetime, jobKey{owner, j.Key}, parent != nil, func(r *run) {
		c.background.Go(func() {
			var value T
			err := pool.Recover(func() (err error) {
				value, err = j.Work(context.WithValue(r.ctx, runKey{}, r), &r.progress)
				return err
			})
			c.jobs.finish(r, value, cmp.Or(context.Cause(lifetime), err), j.Keep)
		})
	})
	if err != nil {
		return result, err
	}
	if !isClosed(r.done) {
		if parent != nil {
			parent.inner.Store(r)
			defer parent.inner.Store(nil)
		}
		select {
		case <-r.done:
		case <-ctx.Done():
			c.jobs.leave(r, errors.Is(ctx.Err(), context.DeadlineExceeded))
			return result, interrupted(ctx, Working, r.fraction())
		}
	}
	result, _ = r.value.(T)
	return result, r.err
}

// Peek returns the job's result if it is remembered. It starts nothing.
func (j Job[T]) Peek(owner Owner) (result T, ok bool) {
	c, _ := owner.scope()
	c.jobs.mu.Lock()
	defer c.jobs.mu.Unlock()
	if r := c.jobs.runs[jobKey{owner, j.Key}]; r != nil && isClosed(r.done) {
		result, ok = r.value.(T)
	}
	return result, ok
}
