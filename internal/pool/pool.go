// Package pool shares the processors among all heavy work, so that jobs take
// turns and small requests are not kept waiting.
package pool

import (
	"context"
	"fmt"
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// slots holds one slot for each task that may run, across all concurrent jobs.
var slots = make(chan struct{}, runtime.GOMAXPROCS(0))

// Workers returns the number of tasks that [Parallel] runs at once.
func Workers() int { return cap(slots) }

// Parallel calls task for each i below n, starting them in order, until one
// fails. No two running tasks have the same worker, which is below [Workers].
// Tasks should be short, and must not use the pool themselves.
func Parallel(ctx context.Context, n int, task func(worker, i int) error) error {
	return Each(ctx, n, Workers(), func(ctx context.Context, worker, i int) error {
		return Run(ctx, func() error { return task(worker, i) })
	})
}

// Each is [Parallel] on so many goroutines of its own, for tasks that mostly wait or that use the pool.
// Their context ends when one fails. Thousands of short tasks cost far less so than with a goroutine each.
func Each(ctx context.Context, n, workers int, task func(ctx context.Context, worker, i int) error) error {
	var next atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	for worker := range min(n, workers) {
		group.Go(func() error {
			for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
				if err := task(ctx, worker, i); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return group.Wait()
}

// Run calls task once a slot is free.
func Run(ctx context.Context, task func() error) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case slots <- struct{}{}:
	}
	defer func() { <-slots }()
	// With threads to spare, a task would hop between them, and the kernel then often stacks two on one processor.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	return RunAside(ctx, task)
}

// RunAside is [Run] with no slot, for a task that mostly waits.
func RunAside(ctx context.Context, task func() error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	return Recover(task)
}

// Recover returns task's error, or its panic as one. Decoders of other
// people's files run under it, so that one bad file cannot end the process.
func Recover(task func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("unexpected failure: %v", cause)
		}
	}()
	return task()
}

// KeepSchedulerResponsive gives Go one more thread than heavy work can fill: the
// pool's, and as many large replies again. With none idle, Go looks at the network
// only every 10 ms, and a small request takes several such rounds. On one
// processor the extra threads would cost more.
func KeepSchedulerResponsive() {
	if Workers() > 1 {
		runtime.GOMAXPROCS(2*Workers() + 1)
	}
}
