// Package dataset joins shards into one numbered run of samples, and reads it:
// by look-up ([Reader]), by selection and seeded shuffle, and by the parallel
// scan ([Scanner]) that every whole-dataset question consumes.
//
// Every format comes down to the same shard: an element type, a source of
// bytes and a list of boundaries.
package dataset

import (
	"context"
	"iter"

	"laltweb/internal/chat"
	"laltweb/internal/pool"
	"laltweb/internal/vocab"
)

// A Tokenization is what is known of the ids' meaning.
type Tokenization struct {
	// Vocabulary is nil when no tokenizer is known.
	Vocabulary *vocab.Vocabulary
	// BOS, EOS and Pad are ids, or [vocab.None].
	BOS, EOS, Pad int64
	// VocabSize is the user's, else the header's, else the tokenizer's, else 0.
	VocabSize int64
	// HeaderVocabSize is what the files claim, or 0.
	HeaderVocabSize int64
	// Chat finds the turns. It is nil unless the samples are conversations.
	Chat *chat.Template
}

// A Dataset is one version of a set of shards. It does not change.
type Dataset struct {
	*Index
	Tokenization
	Shards  []*Shard
	Lengths Lengths
	// MissingShards describes each gap in the shards' numbering.
	MissingShards []string
	// Side and Partner are set for half of a preference pair. The two share sample numbers.
	Side    Side
	Partner *Dataset
	// Remote is set if reading some shard costs a round trip, and Decodes if it costs decompression.
	Remote, Decodes bool
	// MayWait is set if a look-up in some shard can wait for long.
	MayWait bool

	shardEnds []int64
}

// New joins shards, in the order given.
func New(shards []*Shard, tokenization Tokenization) *Dataset {
	d := join(shards, tokenization)
	d.joinPartners()
	return d
}

func join(shards []*Shard, tokenization Tokenization) *Dataset {
	d := &Dataset{Tokenization: tokenization, Shards: shards}
	runs := make([]*Index, len(shards))
	for i, shard := range shards {
		runs[i] = shard.Samples()
		d.Remote, d.Decodes = d.Remote || shard.Remote(), d.Decodes || decodes(shard.IDs.Source)
		d.MayWait = d.MayWait || shard.mayWait()
		d.shardEnds = append(d.shardEnds, d.FirstSample(i)+runs[i].Len())
	}
	d.Index = Join(runs...)
	d.Lengths = d.Index.Lengths()
	return d
}

// view returns the dataset that has a view of each shard.
func (d *Dataset) view(viewOf func(*Shard) (*Shard, error)) (_ *Dataset, err error) {
	shards := make([]*Shard, len(d.Shards))
	for i, shard := range d.Shards {
		if shards[i], err = viewOf(shard); err != nil {
			return nil, err
		}
	}
	view := New(shards, d.Tokenization)
	view.MissingShards = d.MissingShards
	return view, nil
}

// FirstSample returns the number, in the dataset, of a shard's first sample.
func (d *Dataset) FirstSample(shard int) int64 { return before(d.shardEnds, shard) }

// ShardOf returns the shard that holds a sample, and the sample's number there.
func (d *Dataset) ShardOf(sample int64) (shard int, local int64) {
	shard = firstAbove(d.shardEnds, sample)
	return shard, sample - d.FirstSample(shard)
}

const (
	boundsChunk = 4096 // a multiple of a Selection's word, so chunks can mark one in parallel
	boundsTask  = 256 * boundsChunk
)

// eachBounds hands visit the boundaries of all samples, in parallel and in chunks.
// A chunk of n samples has n+1 bounds. It reads no file.
func (d *Dataset) eachBounds(ctx context.Context, progress *Progress, visit func(first int64, bounds []int64)) error {
	progress.Expect(d.Len())
	return pool.Parallel(ctx, int((d.Len()+boundsTask-1)/boundsTask), func(_, task int) error {
		run := Run{int64(task) * boundsTask, min(int64(task+1)*boundsTask, d.Len())}
		for first, bounds := range d.chunks(run) {
			visit(first, bounds)
		}
		progress.Advance(run.End - run.First)
		return nil
	})
}

// chunks yields the boundaries of a run of samples, in order.
func (x *Index) chunks(run Run) iter.Seq2[int64, []int64] {
	return func(yield func(first int64, bounds []int64) bool) {
		buffer := make([]int64, min(boundsChunk, run.End-run.First)+1)
		for first := run.First; first < run.End; first += boundsChunk {
			bounds := buffer[:min(boundsChunk, run.End-first)+1]
			x.Bounds(bounds, first)
			if !yield(first, bounds) {
				return
			}
		}
	}
}
