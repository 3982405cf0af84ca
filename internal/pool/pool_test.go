package pool

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

func TestParallelStopsOnFailure(t *testing.T) {
	if err := Parallel(t.Context(), 100, func(int, int) error { panic("boom") }); err == nil {
		t.Error("a panic is not reported")
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := Parallel(ctx, 100, func(int, int) error { return errors.New("ran") }); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestJobsShareTheSlots(t *testing.T) {
	var running, done atomic.Int64
	var jobs sync.WaitGroup
	for range 4 {
		jobs.Go(func() {
			_ = Parallel(t.Context(), 20, func(worker, _ int) error {
				defer running.Add(-1)
				if n := running.Add(1); int(n) > Workers() || worker >= Workers() {
					t.Errorf("worker %d makes %d at once", worker, n)
				}
				time.Sleep(100 * time.Microsecond)
				done.Add(1)
				return nil
			})
		})
	}
	if jobs.Wait(); done.Load() != 80 {
		t.Errorf("%d tasks ran", done.Load())
	}
}
