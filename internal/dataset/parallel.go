package dataset

import (
	"context"
	"fmt"
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// pool holds one slot for each task that may run, across all concurrent jobs.
var pool = make(chan struct{}, runtime.GOMAXPROCS(0))

// Workers returns the number of tasks that [Parallel] runs at once.
func Workers() int { return cap(pool) }

// Parallel calls task for each i below n, starting them in order, until one
// fails. No two running tasks have the same worker, which is below [Workers].
// All jobs take turns in one pool, so tasks should be short and must not call
// Parallel themselves.
func Parallel(ctx context.Context, n int, task func(worker, i int) error) error {
	var next atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	for worker := range min(n, Workers()) {
		group.Go(func() error {
			for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
				if err := inPool(ctx, func() error { return task(worker, i) }); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return group.Wait()
}

func inPool(ctx context.Context, task func() error) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case pool <- struct{}{}:
	}
	defer func() { <-pool }()
	if err := ctx.Err(); err != nil {
		return err
	}
	return Contain(task)
}

// Contain returns task's error, or its panic as one. Decoders of other
// people's files run under it, so that one bad file cannot end the process.
func Contain(task func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("unexpected failure: %v", cause)
		}
	}()
	return task()
}

// Progress is how far a job has come, in a unit of the job's choosing. A nil
// Progress ignores what it is told.
type Progress struct {
	done, total atomic.Int64
}

// Expect adds n to the work that there is to do.
func (p *Progress) Expect(n int64) {
	if p != nil {
		p.total.Add(n)
	}
}

// Advance adds n to the work done.
func (p *Progress) Advance(n int64) {
	if p != nil {
		p.done.Add(n)
	}
}

// Fraction returns the share done, from 0 to 1.
func (p *Progress) Fraction() float64 {
	return min(float64(p.done.Load())/float64(max(p.total.Load(), 1)), 1)
}
