package api

import (
	"sync"

	"laltweb/internal/export"
	"laltweb/internal/query"
)

// maxIDs is the most that one reply holds, padding included.
const maxIDs = 16 << 20

// A workspace is the memory in which one reply's samples are read and encoded.
type workspace struct {
	query.Buffers
	encoder export.Encoder
}

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

// workspace returns memory that lasts until [request.recycle].
func (rq *request) workspace() *workspace { return workspaces.Get().(*workspace) }

// recycle keeps a workspace for the next reply, unless it has grown large.
func (rq *request) recycle(ws *workspace) {
	const largestKept = 4 << 20
	if rq.reserved < largestKept {
		ws.encoder.Reset(nil)
		workspaces.Put(ws)
	}
}

func checkReplySize(ids int64) error {
	if ids > maxIDs {
		return overLimit("the reply would hold %d ids, over the limit of %d; give a smaller max_len, ask for fewer samples, or use export", ids, maxIDs)
	}
	return nil
}
