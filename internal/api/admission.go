package api

import (
	"context"
	"net/http"
	"slices"
	"time"

	"laltweb/internal/budget"
	"laltweb/internal/dataset"
)

// Large replies are admitted in two ways. They reserve their memory from
// [budget.Replies], and they take turns on the processors, so that however many
// there are, a small request finds a free thread.

const (
	// smallReply is the bytes that a reply may hold without being admitted.
	smallReply = 256 << 10
	// longReply is the bytes from which making a reply takes milliseconds.
	longReply = 2 << 20
	// queueTime is the longest wait for memory.
	queueTime = 10 * time.Second
	// stallTime is how long a client may read nothing while other replies wait for memory.
	stallTime = 2 * time.Second
)

// chunkMemory is the bytes of samples that a reply reads at a time.
func chunkMemory() int64 { return max(budget.Replies.Limit()/8, longReply) }

// reserve waits until the request holds at least so many bytes, which it keeps to its end.
func (rq *request) reserve(bytes int64, remedy string) error {
	if bytes <= max(rq.reserved, smallReply) {
		return nil
	}
	rq.releaseAll() // Waiting while holding could deadlock.
	ctx, cancel := context.WithTimeout(rq.ctx, queueTime)
	defer cancel()
	release, err := budget.Replies.Reserve(ctx, bytes)
	if err != nil {
		return unavailable("busy", "too many large replies are under way; ask again, or %s", remedy)
	}
	rq.reserved, rq.release = bytes, release
	return nil
}

// reserveToRead is reserve for a reply of a dataset's samples. If it is long, it also waits for a turn.
func (rq *request) reserveToRead(d *dataset.Dataset, bytes int64) error {
	if err := rq.reserve(bytes, "give a smaller max_len"); err != nil {
		return err
	}
	// Reading from a bucket is mostly waiting.
	if bytes >= longReply && !rq.w.turn.held && !slices.ContainsFunc(d.Shards, (*dataset.Shard).Remote) {
		rq.w.turn.take(rq.server.turns)
	}
	return nil
}

func (rq *request) releaseAll() {
	rq.w.turn.give()
	if rq.release != nil {
		rq.release()
		rq.reserved, rq.release = 0, nil
	}
}

// A turn is a request's slot on the processors. It is given up while the request waits for its client.
type turn struct {
	slots chan struct{}
	held  bool
}

func (t *turn) take(slots chan struct{}) {
	slots <- struct{}{}
	t.slots, t.held = slots, true
}

func (t *turn) give() {
	if t.held {
		<-t.slots
		t.held = false
	}
}

// writeUnlessStalled writes a piece of a reply. It hangs up on a client that
// takes over writeTimeout, or over stallTime while other replies wait for memory.
func writeUnlessStalled(w http.ResponseWriter, piece []byte) (int, error) {
	controller := http.NewResponseController(w)
	_ = controller.SetWriteDeadline(time.Now().Add(writeTimeout))
	if len(piece) < smallReply/8 {
		return w.Write(piece) // Such a reply holds next to nothing.
	}
	written, watched := make(chan struct{}), make(chan struct{})
	watchdog := time.AfterFunc(stallTime, func() {
		defer close(watched)
		for !budget.Replies.Contended() && !downloads.Contended() {
			select {
			case <-written:
				return
			case <-time.After(stallTime / 20):
			}
		}
		_ = controller.SetWriteDeadline(time.Now())
	})
	defer func() {
		if close(written); !watchdog.Stop() {
			<-watched
		}
	}()
	return w.Write(piece)
}
