package tensor

import (
	"context"
	"iter"
	"sync"

	"laltweb/internal/pool"
)

// inOrder runs work on jobs in parallel, and finish on each in the jobs' order,
// so that a sum does not depend on which worker was faster. A job has one of
// states to itself from the start of work to the end of finish, which may be nil.
// jobs and finish run under a lock, so they must not wait.
// The error is that of the first job to fail, in the same order.
func inOrder[State, Job any](ctx context.Context, g grain, states []State, jobs iter.Seq[Job], work func(*State, Job) error, finish func(*State)) error {
	next, stop := iter.Pull(jobs)
	defer stop()
	q := &queue[Job]{next: next, outcomes: make([]outcome, len(states)), finish: func(slot int) {
		if finish != nil {
			finish(&states[slot])
		}
	}}
	q.freed.L = &q.mu
	workers, run := min(len(states), pool.Workers()), pool.Run
	if g.remote {
		workers, run = len(states), pool.RunAside
	}
	var running sync.WaitGroup
	for range workers {
		running.Go(func() {
			for job, slot, ok := q.take(); ok; job, slot, ok = q.take() {
				q.done(slot, run(ctx, func() error { return work(&states[slot], job) }))
			}
		})
	}
	running.Wait()
	return q.err
}

// A queue deals jobs to a ring of slots. Workers serve it themselves, because
// waking a dispatcher between jobs would leave a processor idle each time.
type queue[Job any] struct {
	next   func() (Job, bool)
	finish func(slot int)

	mu              sync.Mutex
	freed           sync.Cond
	outcomes        []outcome
	taken, finished int
	err             error
}

type outcome struct {
	done bool
	err  error
}

// take waits for a free slot. It reports false after the last job, or a failure.
func (q *queue[Job]) take() (job Job, slot int, ok bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for q.err == nil && q.taken-q.finished == len(q.outcomes) {
		q.freed.Wait()
	}
	if q.attempt(func() { job, ok = q.next() }); ok {
		slot = q.taken % len(q.outcomes)
		q.taken++
	}
	return job, slot, ok
}

// done records a job's outcome, and finishes every job whose turn has come.
func (q *queue[Job]) done(slot int, err error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	defer q.freed.Broadcast()
	q.outcomes[slot] = outcome{true, err}
	for ; q.err == nil; q.finished++ {
		slot := q.finished % len(q.outcomes)
		if !q.outcomes[slot].done {
			return
		}
		q.err, q.outcomes[slot] = q.outcomes[slot].err, outcome{}
		q.attempt(func() { q.finish(slot) })
	}
}

// attempt takes a step unless something has failed. A panic in it is a failure.
func (q *queue[Job]) attempt(step func()) {
	if q.err == nil {
		q.err = pool.Recover(func() error { step(); return nil })
	}
}
