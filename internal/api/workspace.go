package api

import (
	"context"
	"sync"
	"time"

	"laltweb/internal/dataset"
	"laltweb/internal/export"
	"laltweb/internal/query"
)

const (
	// maxIDs is the most that one reply holds, padding included.
	maxIDs = 16 << 20
	// Replies of more than smallReply ids share maxIDsInFlight, and queue for up to queueTime.
	smallReply     = 128 << 10
	maxIDsInFlight = 4 * maxIDs
	queueTime      = 10 * time.Second
)

// A workspace is the memory in which one reply's samples are read and encoded.
type workspace struct {
	server   *server
	samples  []dataset.Sample
	reader   dataset.Reader
	encoder  export.Encoder
	reserved int64
}

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

func (s *server) newWorkspace() *workspace {
	ws := workspaces.Get().(*workspace)
	ws.server = s
	return ws
}

func (ws *workspace) release() {
	if ws.reserved > 0 {
		ws.server.inFlight.Release(ws.reserved)
		return // It has grown too large to keep.
	}
	ws.encoder.Reset(nil)
	workspaces.Put(ws)
}

// find looks the samples up, and returns their total and their longest length.
// A negative index counts from the end.
func (ws *workspace) find(d *dataset.Dataset, indices []int64, v view) (total, longest int64, err error) {
	ws.samples = ws.samples[:0]
	for _, index := range indices {
		if index, err = query.SampleAt(d, index); err != nil {
			return 0, 0, notFound("sample", "%v", err)
		}
		sample := d.Find(index, v.start, v.maxLen)
		total, longest = total+sample.Count(), max(longest, sample.Count())
		ws.samples = append(ws.samples, sample)
	}
	return total, longest, nil
}

// read copies the samples out of their files, for a reply of that many ids.
func (ws *workspace) read(ctx context.Context, ids int64, extras dataset.Extras) error {
	if ids > maxIDs {
		return overLimit("the reply would hold %d ids, over the limit of %d; give a smaller max_len, ask for fewer samples, or use export", ids, maxIDs)
	}
	if err := ws.reserve(ctx, ids, "give a smaller max_len"); err != nil {
		return err
	}
	if err := ws.reader.Read(ws.samples, extras); err != nil {
		return err
	}
	return ws.reader.Check()
}

// reserve waits for a large reply's share of maxIDsInFlight, which release gives back.
func (ws *workspace) reserve(ctx context.Context, ids int64, remedy string) error {
	if ids <= smallReply {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, queueTime)
	defer cancel()
	if ws.server.inFlight.Acquire(ctx, ids) != nil {
		return unavailable("busy", "too many large replies are under way; ask again, or %s", remedy)
	}
	ws.reserved = ids
	return nil
}
