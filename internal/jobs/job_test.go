package jobs

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"laltweb/internal/dataset"
	"laltweb/internal/storage"
)

// slowJobs are jobs on one scope that take a minute of the test's fake time.
type slowJobs struct {
	scope             *Scope
	started, canceled atomic.Int32
}

func newSlowJobs(t *testing.T) *slowJobs {
	t.Helper()
	runner := NewRunner()
	t.Cleanup(runner.Wait)
	return &slowJobs{scope: runner.NewScope(t.Context())}
}

// ask waits for a job, for at most the given time.
func (s *slowJobs) ask(ctx context.Context, key string, wait time.Duration) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	return Job[string]{Key: key, Work: func(ctx context.Context, progress *dataset.Progress) (string, error) {
		s.started.Add(1)
		progress.Expect(2)
		progress.Advance(1)
		select {
		case <-ctx.Done():
			s.canceled.Add(1)
			return "", ctx.Err()
		case <-time.After(time.Minute):
		}
		if key == "bad" {
			return "", errors.New("unreadable")
		}
		return "result of " + key, nil
	}}.Do(ctx, s.scope)
}

func (s *slowJobs) want(t *testing.T, started, canceled int32) {
	t.Helper()
	if synctest.Wait(); s.started.Load() != started || s.canceled.Load() != canceled {
		t.Errorf("%d started and %d canceled, want %d and %d", s.started.Load(), s.canceled.Load(), started, canceled)
	}
}

func TestPollsShareOneRun(t *testing.T) {
	for key, want := range map[string]string{"a": "result of a<nil>", "bad": "unreadable"} {
		synctest.Test(t, func(t *testing.T) {
			s := newSlowJobs(t)
			for range 3 {
				if _, err := s.ask(t.Context(), key, time.Second); fmt.Sprint(err) != "still working (50%)" {
					t.Errorf("got %v", err)
				}
				time.Sleep(20 * time.Second)
			}
			if result, err := s.ask(t.Context(), key, 0); fmt.Sprint(result, err) != want {
				t.Errorf("got %q, %v", result, err)
			}
			s.want(t, 1, 0)
		})
	}
}

func TestWorkThatNobodyWantsIsCanceled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSlowJobs(t)
		client, hangUp := context.WithCancel(t.Context())
		time.AfterFunc(time.Second, hangUp)
		_, _ = s.ask(client, "waited for", time.Hour)
		s.want(t, 1, 1)

		_, _ = s.ask(t.Context(), "polled once", time.Second)
		s.want(t, 2, 1)
		time.Sleep(pollGrace)
		s.want(t, 2, 2)

		time.AfterFunc(time.Second, func() { s.scope.End(storage.ErrChanged) })
		if _, err := s.ask(t.Context(), "outdated", time.Hour); !errors.Is(err, storage.ErrChanged) {
			t.Errorf("got %v", err)
		}
		s.want(t, 3, 3)
	})
}

func TestRunsAndResultsAreBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSlowJobs(t)
		for i := range maxRunningJobs {
			_, _ = s.ask(t.Context(), fmt.Sprint(i), 0)
		}
		if _, err := s.ask(t.Context(), "one more", 0); !errors.Is(err, ErrBusy) {
			t.Errorf("got %v", err)
		}
		time.Sleep(time.Hour)
		for i := range maxResults + 10 {
			_, _ = s.ask(t.Context(), fmt.Sprint(i), time.Hour)
		}
		synctest.Wait()
		if n := len(s.scope.runner.runs); n > maxResults+1 {
			t.Errorf("%d results are held", n)
		}
	})
}

func TestJobsInsideJobsDoNotCountAgainstTheLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSlowJobs(t)
		for i := range maxRunningJobs {
			outer := Job[string]{Key: fmt.Sprint("outer ", i), Work: func(ctx context.Context, _ *dataset.Progress) (string, error) {
				return s.ask(ctx, fmt.Sprint("inner ", i), time.Hour)
			}}
			poll, cancel := context.WithTimeout(t.Context(), time.Millisecond)
			if _, err := outer.Do(poll, s.scope); errors.Is(err, ErrBusy) {
				t.Fatalf("job %d was refused", i)
			}
			cancel()
		}
	})
}

type hugeResult struct{}

func (hugeResult) Size() int64 { return 1 << 50 }

func TestTheStepsOfOneRequestDoNotEvictEachOther(t *testing.T) {
	s, runs := newSlowJobs(t), 0
	do := func(key string) {
		_, _ = Job[hugeResult]{Key: key, Work: func(context.Context, *dataset.Progress) (hugeResult, error) {
			runs++
			return hugeResult{}, nil
		}}.Do(t.Context(), s.scope)
	}
	for range 3 {
		do("filter")
		do("sort")
	}
	if runs != 2 {
		t.Errorf("two steps ran %d times", runs)
	}
	for i := range 100 {
		do(fmt.Sprint(i))
	}
	if do("filter"); runs != 103 {
		t.Error("an old result that is over the budget was kept")
	}
}

func TestAScopeOwesAJobUntilItsPollerHasHeardOrLeft(t *testing.T) {
	for _, returns := range []bool{true, false} {
		synctest.Test(t, func(t *testing.T) {
			s, began := newSlowJobs(t), time.Now()
			owes := func(want bool, when string) {
				t.Helper()
				if s.scope.Owes(time.Now()) != want {
					t.Errorf("%s: want %v", when, want)
				}
			}
			_, _ = s.ask(t.Context(), "a", 50*time.Second)
			if owes(true, "under way"); s.scope.Owes(began) {
				t.Error("a later job counts")
			}
			time.Sleep(20 * time.Second)
			if owes(true, "finished"); returns {
				_, _ = s.ask(t.Context(), "a", 0)
			} else {
				time.Sleep(pollGrace)
			}
			owes(false, "at last")
		})
	}
}
