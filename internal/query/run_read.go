package query

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"laltweb/internal/dataset"
)

// chunkTokens is about how many tokens of a step are read at once: enough to keep a bucket's requests busy.
const chunkTokens = 128 << 10

// Memory returns about the bytes that [Step.Each] holds.
func (s *Step) Memory() int64 {
	return ReadMemory(int64(len(s.Rows)), min(s.Tokens, chunkTokens+s.Longest)+s.Longest, s.Include.Extras())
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
	for len(rows) > 0 {
		n, bySource := r.find(rows, maxLen)
		unvisited := map[int][]dataset.Sample{}
		for source, buffers := range bySource {
			if err := cmp.Or(ctx.Err(), buffers.Read(extras)); err != nil {
				return err
			}
			unvisited[source] = buffers.Samples
		}
		for _, row := range rows[:n] {
			parts := unvisited[row.Source]
			read.StepRow, read.Data = row, r.Sources[row.Source].Data
			read.Parts, unvisited[row.Source] = parts[:len(row.Pieces)], parts[len(row.Pieces):]
			read.join()
			if err := visit(&read); err != nil {
				return err
			}
		}
		for _, buffers := range bySource {
			rowBuffers.Put(buffers)
		}
		rows = rows[n:]
	}
	return nil
}

var rowBuffers = sync.Pool{New: func() any { return new(Buffers) }}

// find looks up the pieces of the first n rows. Each source gets buffers of its own, as one read is of one dataset.
func (r *Replay) find(rows []StepRow, maxLen int64) (n int, bySource map[int]*Buffers) {
	bySource = map[int]*Buffers{}
	for tokens := int64(0); n < len(rows) && tokens < chunkTokens; n++ {
		source := rows[n].Source
		buffers, left := bySource[source], maxLen
		if buffers == nil {
			buffers = rowBuffers.Get().(*Buffers)
			bySource[source], buffers.Samples = buffers, buffers.Samples[:0]
		}
		for _, piece := range rows[n].Pieces {
			part := r.Sources[source].Data.Find(piece.Index, piece.Start, min(piece.End-piece.Start, left))
			buffers.Samples, left, tokens = append(buffers.Samples, part), left-part.Count(), tokens+part.Count()
		}
	}
	return n, bySource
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
