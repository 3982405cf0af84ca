package jobs

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"laltweb/internal/budget"
	"laltweb/internal/dataset"
)

const (
	// maxRunningJobs counts those that requests started, and not the jobs inside them.
	maxRunningJobs = 64
	maxResults     = 1024
	// recentRequests is how many of the last requests keep their results, however
	// large. A poll that takes several jobs in turn would otherwise redo them for ever.
	recentRequests = 8
	// pollGrace is how long a job that was polled goes on with nobody waiting.
	pollGrace = 30 * time.Second
)

type jobKey struct {
	scope *Scope
	key   string
}

// runKey finds, in a context, the run that the caller is part of.
type runKey struct{}

type run struct {
	key      jobKey
	nested   bool
	began    time.Time
	ctx      context.Context //nolint:containedctx // It is shared by all who wait.
	cancel   context.CancelFunc
	progress dataset.Progress
	inner    atomic.Pointer[run]

	// These are guarded by Runner.mu.
	waiters     int
	grace       *time.Timer // set while the run goes on for a poller
	polled      time.Time   // zero unless a poller has yet to hear the outcome
	lastUse     uint64
	lastRequest uint64
	size        int64
	evictable   bool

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

func (r *run) finished() bool {
	select {
	case <-r.done:
		return true
	default:
		return false
	}
}

// A Runner holds the runs under way and the results.
type Runner struct {
	goroutines sync.WaitGroup

	mu      sync.Mutex
	runs    map[jobKey]*run
	running int
	// clock counts the uses of runs, and requests those by a caller that is no job.
	clock, requests uint64
}

// NewRunner returns a runner with no jobs.
func NewRunner() *Runner { return &Runner{runs: map[jobKey]*run{}} }

// Wait returns once all runs are over. Every scope must have ended.
func (rn *Runner) Wait() {
	rn.mu.Lock()
	rn.mu.Unlock() //nolint:staticcheck // Runs start under the lock, and none will from now on.
	rn.goroutines.Wait()
}

// join counts the caller among the waiters of a run, which it starts if need be.
// A run that is part of another is never refused.
func (rn *Runner) join(key jobKey, nested bool, work func(*run)) (*run, error) {
	rn.mu.Lock()
	defer rn.mu.Unlock()
	r := rn.runs[key]
	if r == nil {
		if err := context.Cause(key.scope.ctx); err != nil {
			return nil, err
		} else if rn.running >= maxRunningJobs && !nested {
			return nil, ErrBusy
		}
		r = &run{key: key, nested: nested, began: time.Now(), done: make(chan struct{})}
		r.ctx, r.cancel = context.WithCancel(key.scope.ctx)
		rn.runs[key] = r
		if !nested {
			rn.running++
		}
		rn.goroutines.Go(func() { work(r) })
	} else if r.err != nil {
		rn.drop(r) // This poll hears of the failure, and the next tries again.
	}
	if r.finished() {
		r.polled = time.Time{}
	}
	rn.clock++
	r.lastUse = rn.clock
	if !nested {
		rn.requests++
		r.lastRequest = rn.requests
	}
	r.waiters++
	return r, nil
}

// leave is for a waiter who gives up before the run is over.
func (rn *Runner) leave(r *run, willPoll bool) {
	rn.mu.Lock()
	defer rn.mu.Unlock()
	r.waiters--
	if willPoll {
		r.polled = time.Now()
	}
	if willPoll && !r.finished() {
		r.endGrace()
		var grace *time.Timer
		grace = time.AfterFunc(pollGrace, func() {
			rn.mu.Lock()
			defer rn.mu.Unlock()
			if r.grace == grace {
				r.grace = nil
				rn.cancelIfAbandoned(r)
			}
		})
		r.grace = grace
	}
	rn.cancelIfAbandoned(r)
}

// endGrace also keeps the timer from holding the result in memory.
func (r *run) endGrace() {
	if r.grace != nil {
		r.grace.Stop()
		r.grace = nil
	}
}

func (rn *Runner) cancelIfAbandoned(r *run) {
	if r.waiters == 0 && r.grace == nil && !r.finished() {
		r.cancel()
		rn.drop(r)
	}
}

func (rn *Runner) drop(r *run) {
	if rn.runs[r.key] == r {
		delete(rn.runs, r.key)
	}
}

func (rn *Runner) finish(r *run, value any, err error, keep bool) {
	rn.mu.Lock()
	defer rn.mu.Unlock()
	if r.err = err; err == nil {
		r.value = value
	}
	close(r.done)
	r.cancel()
	defer r.endGrace()
	if !r.nested {
		rn.running--
	}
	if err != nil {
		// A poller that is between two polls has yet to hear of the failure.
		if r.grace == nil || r.waiters > 0 {
			rn.drop(r)
		} else {
			r.evictable = true
		}
		return
	}
	if sized, ok := value.(interface{ Size() int64 }); ok {
		r.size = sized.Size()
	}
	rn.evict()
	r.evictable = !keep
}

// evict drops the least recently used (LRU) results that are over the limits.
func (rn *Runner) evict() {
	for {
		var oldest *run
		var count, size int64
		for _, r := range rn.runs {
			if !r.evictable {
				continue
			}
			count, size = count+1, size+r.size
			recent := r.lastRequest > 0 && rn.requests-r.lastRequest < recentRequests
			if !recent && (oldest == nil || r.lastUse < oldest.lastUse) {
				oldest = r
			}
		}
		if oldest == nil || count < maxResults && size <= budget.Results.Limit() {
			return
		}
		rn.drop(oldest)
	}
}
