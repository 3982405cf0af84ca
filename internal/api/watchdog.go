package api

import (
	"context"
	"net"
	"sync/atomic"
	"time"
)

// A phase is what a connection is waiting for.
type phase uint64

const (
	firstRequest phase = iota
	// nextRequest includes the last bytes of the reply before, which net/http sends after the handler.
	nextRequest
	// handlerWork has no limit, since a request may wait for as long as it likes.
	handlerWork
	smallTransfer
	// largeTransfer is a piece of a reply or of a body whose request holds memory which others may need.
	largeTransfer
	nPhases
)

const (
	readTimeout     = 30 * time.Second
	idleTimeout     = 2 * time.Minute
	transferTimeout = 60 * time.Second
	// stallTime is how long a client may take over a piece while other requests wait for memory.
	stallTime = 2 * time.Second
	// watchdogTick is how often a connection is looked at.
	watchdogTick = stallTime / 4
)

// isOverdue reports whether a connection that has been in the phase for so long is to be closed.
func (p phase) isOverdue(waited time.Duration) bool {
	switch p {
	case firstRequest:
		return waited >= readTimeout
	case nextRequest:
		return waited >= idleTimeout
	case smallTransfer, largeTransfer:
		return waited >= transferTimeout || p == largeTransfer && waited >= stallTime && memoryIsContended()
	default:
		return false
	}
}

// A watchdog closes a connection whose client keeps it waiting. It takes the place of
// net/http's timeouts, whose deadlines cost a tenth of a small request. A nil watchdog does nothing.
type watchdog struct {
	conn net.Conn
	// state is the phase, plus nPhases for each change of phase so far.
	state   atomic.Uint64
	stopped atomic.Bool

	// These belong to tick.
	seen   uint64
	waited time.Duration
}

type watchdogKey struct{}

func watchdogOf(ctx context.Context) *watchdog {
	w, _ := ctx.Value(watchdogKey{}).(*watchdog)
	return w
}

// enter starts a phase. Only the goroutine that uses the connection may call it.
func (w *watchdog) enter(p phase) {
	if w != nil {
		state := phase(w.state.Load())
		w.state.Store(uint64(state - state%nPhases + nPhases + p))
	}
}

// watch ticks until the connection is closed.
func (w *watchdog) watch() {
	time.AfterFunc(watchdogTick, func() {
		if !w.stopped.Load() {
			w.tick()
			w.watch()
		}
	})
}

func (w *watchdog) tick() {
	state := w.state.Load()
	if w.waited += watchdogTick; state != w.seen {
		w.seen, w.waited = state, 0
	}
	if (phase(state) % nPhases).isOverdue(w.waited) {
		_ = w.conn.Close()
	}
}
