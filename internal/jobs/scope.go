package jobs

import (
	"context"
	"maps"
	"time"
)

// A Scope is what jobs belong to, such as one revision of a dataset.
type Scope struct {
	runner *Runner
	ctx    context.Context //nolint:containedctx // It ends when the scope does.
	cancel context.CancelCauseFunc
}

// NewScope returns a scope that lasts until ctx ends, or until [Scope.End].
func (rn *Runner) NewScope(ctx context.Context) *Scope {
	s := &Scope{runner: rn}
	s.ctx, s.cancel = context.WithCancelCause(ctx)
	return s
}

// Context returns a context that ends with the scope.
func (s *Scope) Context() context.Context { return s.ctx }

// Owes reports whether a job that began before some time is under way, or has an outcome that its poller may still come for.
func (s *Scope) Owes(beganBefore time.Time) bool {
	s.runner.mu.Lock()
	defer s.runner.mu.Unlock()
	for key, r := range s.runner.runs {
		if key.scope == s && r.began.Before(beganBefore) && (!r.finished() || time.Since(r.polled) < pollGrace) {
			return true
		}
	}
	return false
}

// End makes the scope's jobs fail with cause, and forgets their results.
func (s *Scope) End(cause error) {
	s.cancel(cause)
	s.runner.mu.Lock()
	defer s.runner.mu.Unlock()
	maps.DeleteFunc(s.runner.runs, func(key jobKey, _ *run) bool { return key.scope == s })
}
