package api

import (
	"context"
	"time"

	"laltweb/internal/query"
)

// leastPatience is how long a request waits for its turn, however short its wait= is.
const leastPatience = time.Second

// A turn is a request's slot on the processors. It is given up while the request waits for its client.
type turn struct {
	// slots is nil for a request that never waits for a turn.
	slots chan struct{}
	held  bool
}

func (t *turn) take() {
	if !t.held && t.slots != nil {
		t.slots <- struct{}{}
		t.held = true
	}
}

func (t *turn) give() {
	if t.held {
		<-t.slots
		t.held = false
	}
}

// awaitTurn takes a turn for a reply that has not begun. It gives up when the client leaves
// or wait= is up, but not so soon that wait=0 would fail whenever others are at work.
func (rq *request) awaitTurn() error {
	if rq.turn.held || rq.turn.slots == nil {
		return nil
	}
	select {
	case rq.turn.slots <- struct{}{}:
		rq.turn.held = true
		return nil
	default:
	}
	patience, cancel := context.WithTimeout(rq.Context(), leastPatience)
	defer cancel()
	for _, ctx := range []context.Context{patience, rq.ctx} {
		select {
		case rq.turn.slots <- struct{}{}:
			rq.turn.held = true
			return nil
		case <-ctx.Done():
		}
	}
	return unavailable("busy", "too many large replies are under way; ask again, or give a longer wait")
}

// takeTurnFor waits for a turn if making a reply of so many bytes is long work.
func (rq *request) takeTurnFor(bytes int64) error {
	if bytes < quickReply {
		return nil
	}
	return rq.awaitTurn()
}

// goAhead lets the request for one short sample pass all large replies. If the sample is more than
// a copy, it takes turns with its like, so that a flood of them leaves a thread for the others.
func (rq *request) goAhead(list *query.SampleList) error {
	rq.turn.give()
	rq.turn.slots = nil
	switch d := list.Data; {
	case d.MayWait:
		return nil
	case list.Include.Columns: // Few tokens say nothing of what the row's other columns cost.
		rq.turn.slots = rq.server.rowTurns
	case d.Decodes || list.Include.Text || list.Include.Spans:
		rq.turn.slots = rq.server.sampleTurns
	}
	return rq.awaitTurn()
}
