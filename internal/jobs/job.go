// Package jobs runs the computations that requests ask for. Equal requests
// share one run, results are remembered, and work that nobody waits for or
// polls is cancelled.
package jobs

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
	State    string  `json:"state"`
	Progress float64 `json:"progress"`
}

func (p *Pending) Error() string { return fmt.Sprintf("still %s (%.0f%%)", p.State, 100*p.Progress) }

// Interrupted returns the error of a wait that ctx has ended: a [*Pending] at its deadline, else its cause.
func Interrupted(ctx context.Context, state string, progress float64) error {
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return &Pending{State: state, Progress: progress}
	}
	return context.Cause(ctx)
}

// A Job is one computation.
type Job[T any] struct {
	// Key is equal for equal computations in one scope.
	Key string
	// Keep holds the result for as long as the scope lasts. Other results go
	// when they are least recently used, weighed by their Size method if they have one.
	Keep bool
	// Work may run other jobs with its ctx, and then shows their progress.
	Work func(ctx context.Context, progress *dataset.Progress) (T, error)
}

// Do returns the job's result: the remembered one, or that of the run under
// way, or of a new run. If ctx reaches its deadline first, the error is a
// [*Pending] and the work goes on for the next poll. Failures are not remembered.
func (j Job[T]) Do(ctx context.Context, scope *Scope) (result T, err error) {
	runner := scope.runner
	parent, _ := ctx.Value(runKey{}).(*run)
	r, err := runner.join(jobKey{scope, j.Key}, parent != nil, func(r *run) {
		var value T
		err := pool.Recover(func() (err error) {
			value, err = j.Work(context.WithValue(r.ctx, runKey{}, r), &r.progress)
			return err
		})
		runner.finish(r, value, cmp.Or(context.Cause(scope.ctx), err), j.Keep)
	})
	if err != nil {
		return result, err
	}
	if !r.finished() {
		if parent != nil {
			parent.inner.Store(r)
			defer parent.inner.Store(nil)
		}
		select {
		case <-r.done:
		case <-ctx.Done():
			runner.leave(r, errors.Is(ctx.Err(), context.DeadlineExceeded))
			return result, Interrupted(ctx, "working", r.fraction())
		}
	}
	result, _ = r.value.(T)
	return result, r.err
}

// Peek returns the job's result if it is remembered. It starts nothing.
func (j Job[T]) Peek(scope *Scope) (result T, ok bool) {
	scope.runner.mu.Lock()
	defer scope.runner.mu.Unlock()
	if r := scope.runner.runs[jobKey{scope, j.Key}]; r != nil && r.finished() {
		result, ok = r.value.(T)
	}
	return result, ok
}
