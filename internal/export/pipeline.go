package export

import (
	"cmp"
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"laltweb/internal/pool"
)

const (
	// A local piece stays in the processor's cache. A remote one has to be worth a round trip.
	localPieceTokens  = 128 << 10
	remotePieceTokens = 1 << 20
	minPieceTokens    = 8 << 10
	pieceSamples      = 16 << 10
	// piecesAtOnce are loaded in parallel, while as many before them are written.
	piecesAtOnce = 4
	// placeBytes is the memory that keeps track of one sample of a shuffled round.
	placeBytes = 64
	// shuffledBatchRows is what Hugging Face puts in a batch.
	shuffledBatchRows = 1000
)

// A slot is a piece and what it was loaded as. The memory of both is reused.
type slot[T any] struct {
	piece
	loaded T
}

// A stretch is the samples [from, to) of a slot.
type stretch[T any] struct {
	*slot[T]
	from, to int
}

// A round is the pieces that are loaded at once, and the order in which their samples are written.
type round[T any] struct {
	slots     []*slot[T]
	stretches []stretch[T]
}

// stages are what a kind of file does with its samples.
type stages[T any] struct {
	// content names the kind, among those of one output.
	content string
	// tokenBytes and sampleBytes estimate the memory that loaded samples take.
	tokenBytes, sampleBytes int64
	// pieceSize is the tokens that a piece of a local shard has, if memory allows.
	pieceSize int64
	load      func(context.Context, *piece, *T) error
	// keep copies loaded samples into scratch memory, for a [spool].
	keep func([]stretch[T], *scratch) (T, error)
	// write runs outside the pool, which a slow reader must not hold up.
	write func(context.Context, []stretch[T]) error
}

// A pipeline loads an output shard's samples in parallel, and writes them in order.
//
// A shuffled round is as many samples as memory holds. They are read in the
// files' order, so that a compressed page is decoded once a round, not once a sample.
type pipeline[T any] struct {
	*outputShard
	stages[T]

	filling, written round[T]
	writing          errgroup.Group
}

func (p *pipeline[T]) run(ctx context.Context) error {
	if !p.Shuffle {
		return cmp.Or(p.fillInOrder(ctx), p.writing.Wait())
	}
	if spooled, err := p.findSpool(ctx); err != nil {
		return err
	} else if spooled != nil {
		return p.writeSpooled(ctx, spooled)
	}
	return cmp.Or(p.fillShuffled(ctx), p.writing.Wait())
}

func (p *pipeline[T]) fillInOrder(ctx context.Context) error {
	var current *slot[T]
	for indices, lengths := range p.chunks(p.shardExtent) {
		for len(indices) > 0 {
			if current == nil {
				if len(p.filling.slots) == piecesAtOnce {
					if err := p.finishRound(ctx); err != nil {
						return err
					}
				}
				current = p.nextSlot(indices[0])
			}
			n := current.take(indices, lengths)
			if indices, lengths = indices[n:], lengths[n:]; len(indices) > 0 {
				current = nil
			}
		}
	}
	return p.finishRound(ctx)
}

// A place is where in a shuffled round a sample goes.
type place struct {
	index, length int64
	rank          int
}

func (p *pipeline[T]) fillShuffled(ctx context.Context) error {
	var places []place
	var bytes int64
	for index, length := range p.inOrder(p.shardExtent) {
		places = append(places, place{index, length, len(places)})
		if bytes += p.heldBytes(1, length); bytes >= p.roundBytes() {
			if err := p.finishShuffled(ctx, places); err != nil {
				return err
			}
			places, bytes = places[:0], 0
		}
	}
	return p.finishShuffled(ctx, places)
}

func (p *pipeline[T]) finishShuffled(ctx context.Context, places []place) error {
	slices.SortFunc(places, func(a, b place) int { return cmp.Compare(a.index, b.index) })
	p.filling.stretches = slices.Grow(p.filling.stretches, len(places))[:len(places)]
	var current *slot[T]
	for _, at := range places {
		for current == nil || current.take([]int64{at.index}, []int64{at.length}) == 0 {
			current = p.nextSlot(at.index)
		}
		p.filling.stretches[at.rank] = stretch[T]{current, len(current.indices) - 1, len(current.indices)}
	}
	return p.finishRound(ctx)
}

// heldBytes estimates the memory that some samples of a shuffled round take.
func (p *pipeline[T]) heldBytes(samples, tokens int64) int64 {
	return tokens*p.tokenBytes + samples*(p.sampleBytes+placeBytes)
}

// roundBytes shares the memory between a shuffled round that is loaded and one that is written.
func (p *pipeline[T]) roundBytes() int64 { return max(p.memory/2, 1) }

// shuffledBatchLen returns how many of a shuffle's samples to join at a time. The writer copies them again.
func (p *pipeline[T]) shuffledBatchLen() int {
	meanBytes := p.heldBytes(1, p.tokens/max(p.samples, 1))
	return int(min(shuffledBatchRows, 1+p.roundBytes()/2/meanBytes))
}

// pieceBytes shares the memory among two rounds' pieces, half for their tokens and half for the rest.
func (p *pipeline[T]) pieceBytes() int64 { return p.memory / (4 * piecesAtOnce) }

// nextSlot adds an empty piece to the round, for the input shard that holds a sample.
func (p *pipeline[T]) nextSlot(index int64) *slot[T] {
	n := len(p.filling.slots)
	p.filling.slots = slices.Grow(p.filling.slots, 1)[:n+1]
	if p.filling.slots[n] == nil {
		p.filling.slots[n] = new(slot[T])
	}
	number, _ := p.Data.ShardOf(index)
	s, shard, size := p.filling.slots[n], p.Data.Shards[number], p.pieceSize
	if shard.Remote() {
		size = max(size, remotePieceTokens)
	}
	s.piece = piece{
		shard: shard, base: p.Data.FirstSample(number), end: p.Data.FirstSample(number + 1), indices: s.indices[:0],
		maxTokens:  cmp.Or(p.pieceTokens, min(size, max(p.pieceBytes()/p.tokenBytes, minPieceTokens))),
		maxSamples: int(min(pieceSamples, 1+p.pieceBytes()/(p.sampleBytes+placeBytes))),
	}
	return s
}

// finishRound loads the round's pieces, waits for the round before to be written, and starts to write this one.
func (p *pipeline[T]) finishRound(ctx context.Context) (err error) {
	r := p.filling
	for i := 0; i < len(r.slots) && p.Include.Measures; i++ {
		if r.slots[i].measures, err = p.Measures(ctx, r.slots[i].indices); err != nil {
			return err
		}
	}
	err = pool.Parallel(ctx, len(r.slots), func(_, i int) error { return p.load(ctx, &r.slots[i].piece, &r.slots[i].loaded) })
	if err = cmp.Or(p.writing.Wait(), err); err != nil {
		return err
	}
	var tokens int64
	for _, s := range r.slots {
		if tokens += s.tokens; !p.Shuffle {
			r.stretches = append(r.stretches, stretch[T]{s, 0, len(s.indices)})
		}
	}
	p.filling, p.written = round[T]{p.written.slots[:0], p.written.stretches[:0]}, r
	p.writing.Go(func() error {
		defer p.progress.Advance(tokens)
		return pool.Recover(func() error { return p.write(ctx, r.stretches) })
	})
	return nil
}
