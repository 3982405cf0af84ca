package api

import (
	"net/http"
	"slices"
	"time"

	"laltweb/internal/budget"
)

// A reply goes from its handler through a replyWriter, the compressor if there is one, and a clientWriter.

const (
	// writeTimeout is for each piece of a reply, since a request may wait for as long as it likes.
	writeTimeout = 60 * time.Second
	// stallTime is how long a client may read nothing while other replies wait for memory.
	stallTime = 2 * time.Second
	// pieceBytes is the most that is written under one deadline.
	pieceBytes = 512 << 10
)

// A replyWriter notes the status, and has the compressor work in the request's turn.
type replyWriter struct {
	http.ResponseWriter
	// status is 0 until the reply has begun.
	status     int
	compressed bool
	turn       *turn
	// unmetered counts the bytes that were compressed since the last turn.
	unmetered int
}

func (w *replyWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (w *replyWriter) WriteHeader(status int) {
	w.status = status
	w.ResponseWriter.WriteHeader(status)
}

func (w *replyWriter) Write(data []byte) (int, error) {
	if w.status == 0 {
		w.status = http.StatusOK
	}
	if w.compressed && !w.turn.held {
		if w.unmetered += len(data); w.unmetered >= quickReply {
			w.unmetered = 0
			w.turn.take()
			defer w.turn.give()
		}
	}
	return w.ResponseWriter.Write(data)
}

// beforeLastWrite ends the turn, unless the compressor needs it. The request would
// otherwise queue for a turn again after the write, only to give it back.
func (w *replyWriter) beforeLastWrite() {
	if !w.compressed {
		w.turn.give()
	}
}

// A clientWriter gives up the request's turn while it waits for the client, and hangs up on one that stops reading.
type clientWriter struct {
	http.ResponseWriter
	turn *turn
}

func (w *clientWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (w *clientWriter) Write(data []byte) (written int, err error) {
	hadTurn := w.turn.held
	w.turn.give()
	for piece := range slices.Chunk(data, pieceBytes) {
		n, err := writeUnlessStalled(w.ResponseWriter, piece)
		if written += n; err != nil {
			return written, err
		}
	}
	if hadTurn {
		w.turn.take()
	}
	return written, nil
}

// writeUnlessStalled writes a piece of a reply. It hangs up on a client that
// takes over writeTimeout, or over stallTime while other replies wait for memory.
func writeUnlessStalled(w http.ResponseWriter, piece []byte) (int, error) {
	controller := http.NewResponseController(w)
	_ = controller.SetWriteDeadline(time.Now().Add(writeTimeout))
	if len(piece) < quickReply {
		return w.Write(piece) // Such a reply holds next to nothing.
	}
	written, watched := make(chan struct{}), make(chan struct{})
	watchdog := time.AfterFunc(stallTime, func() {
		defer close(watched)
		for !budget.Replies.Contended() && !inputs.Contended() && !downloads.Contended() {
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
