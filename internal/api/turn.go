package api

import "laltweb/internal/query"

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

// goAhead lets the request for one short sample pass all large replies. If the sample is more than
// a copy, it takes turns with its like, so that a flood of them leaves a thread for the others.
func (rq *request) goAhead(list *query.SampleList) {
	rq.turn.give()
	if d := list.Data; !d.Remote && (d.Decodes || list.Include.Text || list.Include.Spans) {
		rq.turn.slots = rq.server.sampleTurns
		rq.turn.take()
	} else {
		rq.turn.slots = nil
	}
}

// takeTurnFor waits for a turn if making a reply of so many bytes is long work.
func (rq *request) takeTurnFor(bytes int64) {
	if bytes >= quickReply {
		rq.turn.take()
	}
}
