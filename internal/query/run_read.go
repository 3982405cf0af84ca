package query

import (
	"context"
	"slices"
	"sync"

	"laltweb/internal/dataset"
	"laltweb/internal/order"
	"laltweb/internal/pool"
)

// A step is read in chunks of about chunkTokens, several at once: looking up
// scattered pieces is mostly waiting, for memory or for a bucket.
const (
	chunkTokens  = 32 << 10
	chunksAtOnce = 4
)

// Memory returns about the bytes that [Step.Each] holds.
func (s *Step) Memory() int64 {
	return ReadMemory(int64(len(s.Rows)), min(s.Tokens, chunksAtOnce*(chunkTokens+s.Longest))+s.Longest, s.Include.Extras())
}

// A ReadRow is a row with its tokens.
type ReadRow struct {
	StepRow
	Data *dataset.Dataset
	// Joined has the row's tokens as if they were one sample, which has the number and start of the first piece.
	Joined dataset.Sample
	// Parts has those of each piece.
	Parts []dataset.Sample
}

// Each reads the rows and hands them to visit, in order. A row's tokens last for the call.
func (s *Step) Each(ctx context.Context, extras dataset.Extras, visit func(*ReadRow) error) error {
	return s.each(ctx, s.Rows, s.MaxLen, extras, visit)
}

// Samples reads every row as one sample.
func (s *Step) Samples(ctx context.Context, extras dataset.Extras) (samples []dataset.Sample, err error) {
	err = s.Each(ctx, extras, func(row *ReadRow) error {
		samples = append(samples, row.Joined)
		samples[len(samples)-1].Tokens = slices.Clone(row.Joined.Tokens)
		return nil
	})
	return samples, err
}

func (r *Replay) each(ctx context.Context, rows []StepRow, maxLen int64, extras dataset.Extras, visit func(*ReadRow) error) error {
	var read ReadRow
	var queue []*chunk
	for len(rows)+len(queue) > 0 {
		for len(rows) > 0 && len(queue) < chunksAtOnce {
			c := newChunk(rows, maxLen)
			go func() { c.done <- pool.RunAside(ctx, func() error { return c.read(r.Sources, maxLen, extras) }) }()
			rows, queue = rows[len(c.rows):], append(queue, c)
		}
		if err := queue[0].each(r.Sources, &read, visit); err != nil {
			return err
		}
		queue = queue[1:]
	}
	return nil
}

// A chunk is some rows that are read together.
type chunk struct {
	rows []StepRow
	// bySource has the rows' pieces. Each source has buffers of its own, as one read is of one dataset.
	bySource map[int]*Buffers
	done     chan error
}

var rowBuffers = sync.Pool{New: func() any { return new(Buffers) }}

// newChunk takes the first of the rows.
func newChunk(rows []StepRow, maxLen int64) *chunk {
	n := 0
	for tokens := int64(0); n < len(rows) && tokens < chunkTokens; n++ {
		tokens += min(rows[n].Len(), maxLen)
	}
	return &chunk{rows: rows[:n], bySource: map[int]*Buffers{}, done: make(chan error, 1)}
}

func (c *chunk) read(sources []order.Source, maxLen int64, extras dataset.Extras) error {
	for _, row := range c.rows {
		buffers, left := c.bySource[row.Source], maxLen
		if buffers == nil {
			buffers = rowBuffers.Get().(*Buffers)
			c.bySource[row.Source], buffers.Samples = buffers, buffers.Samples[:0]
		}
		for _, piece := range row.Pieces {
			part := sources[row.Source].Data.Find(piece.Index, piece.Start, min(piece.End-piece.Start, left))
			buffers.Samples, left = append(buffers.Samples, part), left-part.Count()
		}
	}
	for _, buffers := range c.bySource {
		if err := buffers.Read(extras); err != nil {
			return err
		}
	}
	return nil
}

// each waits until the chunk is read, and hands visit its rows, one after another in read.
func (c *chunk) each(sources []order.Source, read *ReadRow, visit func(*ReadRow) error) error {
	if err := <-c.done; err != nil {
		return err
	}
	visited := map[int]int{}
	for _, row := range c.rows {
		read.StepRow, read.Data = row, sources[row.Source].Data
		read.Parts = c.bySource[row.Source].Samples[visited[row.Source]:][:len(row.Pieces)]
		visited[row.Source] += len(row.Pieces)
		read.join()
		if err := visit(read); err != nil {
			return err
		}
	}
	for _, buffers := range c.bySource {
		rowBuffers.Put(buffers)
	}
	return nil
}

// join sets Joined from Parts. It reuses the memory of the tokens.
func (r *ReadRow) join() {
	r.Joined = dataset.Sample{Index: -1, Length: r.Len(), Shard: r.Data.Shards[0], Tokens: r.Joined.Tokens[:0]}
	if len(r.Parts) > 0 {
		r.Joined.Index, r.Joined.Start, r.Joined.Shard = r.Parts[0].Index, r.Parts[0].Start, r.Parts[0].Shard
	}
	for _, part := range r.Parts {
		r.Joined.Tokens = append(r.Joined.Tokens, part.Tokens...)
		r.Joined.Labels = append(r.Joined.Labels, part.Labels...)
		r.Joined.Attention = append(r.Joined.Attention, part.Attention...)
	}
}

// Datasets returns those of the run's sources.
func (r *Replay) Datasets() (datasets []*dataset.Dataset) {
	for _, source := range r.Sources {
		datasets = append(datasets, source.Data)
	}
	return datasets
}
