package api

import (
	"net/http"
	"slices"
)

// A reply goes from its handler through a replyWriter, the compressor if there is one, and a clientWriter.

// pieceBytes is the most that a client must read or send within one timeout.
const pieceBytes = 512 << 10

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

// A clientWriter gives up the request's turn while it waits for the client, and tells the watchdog of that wait.
type clientWriter struct {
	http.ResponseWriter
	watchdog *watchdog
	turn     *turn
}

func (w *clientWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

// Flush implements [http.Flusher]. The next write repeats a failure.
func (w *clientWriter) Flush() {
	w.watchdog.enter(smallTransfer)
	defer w.watchdog.enter(handlerWork)
	_ = http.NewResponseController(w.ResponseWriter).Flush()
}

func (w *clientWriter) Write(data []byte) (written int, err error) {
	hadTurn := w.turn.held
	w.turn.give()
	for piece := range slices.Chunk(data, pieceBytes) {
		if len(piece) < quickReply {
			w.watchdog.enter(smallTransfer)
		} else {
			w.watchdog.enter(largeTransfer)
		}
		n, err := w.ResponseWriter.Write(piece)
		w.watchdog.enter(handlerWork)
		if written += n; err != nil {
			return written, err
		}
	}
	if hadTurn {
		w.turn.take()
	}
	return written, nil
}
