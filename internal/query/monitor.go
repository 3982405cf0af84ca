package query

import (
	"context"
	"sync"

	"golang.org/x/sync/semaphore"

	"laltweb/internal/analysis/checks"
	"laltweb/internal/catalog"
	"laltweb/internal/jobs"
)

// checksAtOnce leaves most of the places for jobs to requests.
const checksAtOnce = 4

// A Monitor keeps findings current, for the datasets whose findings have been
// asked for or cached. The others are never scanned on its account.
type Monitor struct {
	slots *semaphore.Weighted
	// working has the entries that are being checked, or waiting to be.
	working sync.Map
}

// NewMonitor returns a monitor with nothing to do yet.
func NewMonitor() *Monitor { return &Monitor{slots: semaphore.NewWeighted(checksAtOnce)} }

// Refresh starts to check the versions that have not been, and waits for them
// until ctx ends. The work goes on after that, and [catalog.Entry.LastReport] has its results.
func (m *Monitor) Refresh(ctx context.Context, entries []*catalog.Entry) {
	var started sync.WaitGroup
	for _, e := range entries {
		if report, current := (jobs.Job[*checks.Report]{Key: findingsKey(e)}).Peek(e.Scope); current {
			e.KeepReport(report)
			continue
		}
		if _, busy := m.working.LoadOrStore(e, true); !busy {
			started.Go(func() {
				defer m.working.Delete(e)
				m.check(e.Scope.Context(), e)
			})
		}
	}
	done := make(chan struct{})
	go func() {
		started.Wait()
		close(done)
	}()
	select {
	case <-done:
	case <-ctx.Done():
	}
}

// check leaves a failure for the next refresh to try again, and for a request to report.
func (m *Monitor) check(ctx context.Context, e *catalog.Entry) {
	d, err := e.Wait(ctx)
	if err != nil || m.slots.Acquire(ctx, 1) != nil {
		return
	}
	defer m.slots.Release(1)
	if e.WasChecked() || checks.IsCached(resources(e), d) {
		_, _ = Findings(ctx, e)
	}
}
