package api

import (
	"net"
	"testing"
	"time"
)

type closeNoter struct {
	net.Conn
	closed bool
}

func (c *closeNoter) Close() error {
	c.closed = true
	return nil
}

// closesAfter returns how long the watchdog lets a connection be, which is at most an hour.
func closesAfter(w *watchdog, eachTick func()) (waited time.Duration) {
	conn := new(closeNoter)
	for w.conn = conn; !conn.closed && waited < time.Hour; waited += watchdogTick {
		eachTick()
		w.tick()
	}
	return waited
}

func TestOnlyAWaitForTheClientEndsAConnection(t *testing.T) {
	for p, limit := range map[phase]time.Duration{
		firstRequest: readTimeout, nextRequest: idleTimeout, smallTransfer: transferTimeout, largeTransfer: transferTimeout, handlerWork: time.Hour,
	} {
		stuck := new(watchdog)
		stuck.enter(p)
		if got := closesAfter(stuck, func() {}); got < limit || got > limit+watchdogTick {
			t.Errorf("phase %d ends after %v, not %v", p, got, limit)
		}
		moving := new(watchdog)
		if got := closesAfter(moving, func() { moving.enter(p) }); got < time.Hour {
			t.Errorf("a connection that keeps entering phase %d is closed after %v", p, got)
		}
	}
}
