package catalog

import (
	"context"
	"maps"
	"sync"
	"sync/atomic"
	"time"

	"laltweb/internal/dataset"
)

const (
	maxRunningJobs = 64
	maxResults     = 1024
	maxResultBytes = 256 << 20
	// pollGrace is how long a job that was polled goes on with nobody waiting.
	pollGrace = 30 * time.Second
)

type jobKey struct {
	owner Owner
	key   string
}

// runKey finds, in a context, the run that the caller is part of.
type runKey struct{}

type run struct {
	key      jobKey
	ctx      context.Context //nolint:containedctx // It is shared by all who wait.
	cancel   context.CancelFunc
	progress dataset.Progress
	inner    atomic.Pointer[run]

	// These are guarded by jobs.mu.
	waiters   int
	grace     *time.Timer // set while the run goes on for a poller
	lastUse   uint64
	size      int64
	evictable bool

	done  chan struct{} // closed once the fields below are set
	value any
	err   error
}

func (r *run) fraction() float64 {
	if inner := r.inner.Load(); inner != nil {
		return inner.fraction()
	}
	return r.progress.Fraction()
}

// jobs holds the runs under way and the results.
type jobs struct {
	budget int64

	mu      sync.Mutex
	runs    map[jobKey]*run
	running int
	clock   uint64
}

// join counts the caller among the waiters of a run, which it starts if need be.
// A run that is part of another is never refused.
func (js *jobs) join(lifetime context.Context, key jobKey, nested bool, start func(*run)) (*run, error) {
	js.mu.Lock()
	defer js.mu.Unlock()
	r := js.runs[key]
	if r == nil {
		if err := context.Cause(lifetime); err != nil {
			return nil, err
		} else if js.running >= maxRunningJobs && !nested {
			return nil, ErrBusy
		}
		r = &run{key: key, done: make(chan struct{})}
		r.ctx, r.cancel = context.WithCancel(lifetime)
		js.runs[key] = r
		js.running++
		start(r)
	} else if r.err != nil {
		js.drop(r) // This poll hears of the failure, and the next tries again.
	}
	js.clock++
	r.lastUse = js.clock
	r.waiters++
	return r, nil
}

// leave is for a waiter who gives up before the run is over.
func (js *jobs) leave(r *run, willPoll bool) {
	js.mu.Lock()
	defer js.mu.Unlock()
	r.waiters--
	if willPoll && !isClosed(r.done) {
		r.endGrace()
		var grace *time.Timer
		grace = time.AfterFunc(pollGrace, func() {
			js.mu.Lock()
			defer js.mu.Unlock()
			if r.grace == grace {
				r.grace = nil
				js.cancelIfAbandoned(r)
			}
		})
		r.grace = grace
	}
	js.cancelIfAbandoned(r)
}

// endGrace also keeps the timer from holding the result in memory.
func (r *run) endGrace() {
	if r.grace != nil {
		r.grace.Stop()
		r.grace = nil
	}
}

func (js *jobs) cancelIfAbandoned(r *run) {
	if r.waiters == 0 && r.grace == nil && !isClosed(r.done) {
		r.cancel()
		js.drop(r)
	}
}

func (js *jobs) drop(r *run) {
	if js.runs[r.key] == r {
		delete(js.runs, r.key)
	}
}

func (js *jobs) finish(r *run, value any, err error, keep bool) {
	js.mu.Lock()
	defer js.mu.Unlock()
	if r.err = err; err == nil {
		r.value = value
	}
	close(r.done)
	r.cancel()
	defer r.endGrace()
	js.running--
	if err != nil {
		// A poller that is between two polls has yet to hear of the failure.
		if r.grace == nil || r.waiters > 0 {
			js.drop(r)
		} else {
			r.evictable = true
		}
		return
	}
	if sized, ok := value.(interface{ Size() int64 }); ok {
		r.size = sized.Size()
	}
	js.evict()
	r.evictable = !keep
}

// evict drops the least recently used results that are over the limits.
func (js *jobs) evict() {
	for {
		var oldest *run
		var count, size int64
		for _, r := range js.runs {
			if r.evictable {
				if count, size = count+1, size+r.size; oldest == nil || r.lastUse < oldest.lastUse {
					oldest = r
				}
			}
		}
		if count < maxResults && size <= js.budget {
			return
		}
		js.drop(oldest)
	}
}

func (js *jobs) forget(owner Owner) {
	js.mu.Lock()
	defer js.mu.Unlock()
	maps.DeleteFunc(js.runs, func(key jobKey, _ *run) bool { return key.owner == owner })
}
