package api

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

// exempt lets the request go on without turns, ahead of all that wait for one.
func (t *turn) exempt() {
	t.give()
	t.slots = nil
}

// takeTurnFor waits for a turn if making a reply of so many bytes is long work.
func (rq *request) takeTurnFor(bytes int64) {
	if bytes >= quickReply {
		rq.turn.take()
	}
}
