package export

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sort"

	"laltweb/internal/pool"
	"laltweb/internal/tensor"
)

// maxPasses is how often a shuffle may go over a compressed or remote input. Beyond that, a spool is faster.
const maxPasses = 4

// A spool is all of a shuffle's samples, loaded once and kept in scratch files.
//
// It is an external merge sort by rank in the output. The input is cut into runs,
// each of a round's size. A run's samples are read in the files' order, and kept
// in the output's. So the output then reads each run from its start to its end.
type spool[T any] struct {
	// places has, for each rank in the output, the sample's place in the spool.
	places []int64
	// slots have the samples by place, and starts the place of each slot's first.
	slots  []*slot[T]
	starts []int64
}

// spools are shared by the shards of an output.
type spools struct {
	scratch scratch
	// byContent has a *spool[T] for each kind of file, which is nil where a spool is not to be used.
	byContent map[string]any
}

// findSpool returns the spool of this kind of file, which the first shard makes, or nil if rounds are to read the input.
func (p *pipeline[T]) findSpool(ctx context.Context) (s *spool[T], err error) {
	if known, ok := p.spools.byContent[p.content]; ok {
		return known.(*spool[T]), nil
	}
	if p.wantsSpool() {
		mark := p.spools.scratch.mark()
		if s, err = p.makeSpool(ctx); errors.Is(err, errNoScratch) {
			p.spools.scratch.freeSince(mark) // The output may need the room. Rounds are slower, but give the same.
			s = nil
		} else if err != nil {
			return nil, err
		}
	}
	p.spools.byContent[p.content] = s
	return s, nil
}

func (p *pipeline[T]) wantsSpool() bool {
	whole := p.whole()
	passes := p.heldBytes(whole.samples, whole.tokens)/p.roundBytes() + int64(len(p.shards))
	return passes > maxPasses && (p.Data.Remote || p.Data.Decodes)
}

func (p *pipeline[T]) makeSpool(ctx context.Context) (*spool[T], error) {
	whole, store := p.whole(), &p.spools.scratch
	tables, err := store.allocate(2 * 8 * whole.samples)
	if err != nil {
		return nil, err
	}
	s, indices := &spool[T]{places: tensor.Cast[int64](tables)[:whole.samples], starts: []int64{0}}, tensor.Cast[int64](tables)[whole.samples:]
	runs := p.cutIntoRuns(whole)
	if err := p.placeSamples(ctx, runs, s.places, indices); err != nil {
		return nil, err
	}

	p.progress.Expect(whole.tokens)
	filler := &pipeline[T]{outputShard: p.outputShard, stages: p.stages}
	filler.write = func(ctx context.Context, stretches []stretch[T]) error {
		return pool.Run(ctx, func() error { return p.addToSpool(s, stretches) })
	}
	var places []place
	for _, run := range runs {
		places = places[:0]
		for rank, index := range indices[run.rank:][:run.samples] {
			_, length := p.Data.Span(index)
			places = append(places, place{index, length, rank})
		}
		if err = filler.finishShuffled(ctx, places); err != nil {
			break
		}
	}
	return s, cmp.Or(err, filler.writing.Wait())
}

// cutIntoRuns divides the samples, in the files' order, into runs that each fill a round.
func (p *pipeline[T]) cutIntoRuns(whole shardExtent) (runs []shardExtent) {
	var rank int64
	for indices, lengths := range p.fileChunks(whole) {
		for i, index := range indices {
			if n := len(runs); n == 0 || p.heldBytes(runs[n-1].samples, runs[n-1].tokens) >= p.roundBytes() {
				runs = append(runs, shardExtent{rank: rank, first: index})
			}
			run := &runs[len(runs)-1]
			run.samples, run.tokens, rank = run.samples+1, run.tokens+lengths[i], rank+1
		}
	}
	return runs
}

// placeSamples fills in the place of each rank in the output, and the sample at each place.
func (p *pipeline[T]) placeSamples(ctx context.Context, runs []shardExtent, places, samples []int64) error {
	taken, rank := make([]int64, len(runs)), 0
	for indices := range p.shuffledChunks(p.whole()) {
		for _, index := range indices {
			run := sort.Search(len(runs), func(i int) bool { return runs[i].first > index }) - 1
			at := runs[run].rank + taken[run]
			places[rank], samples[at] = at, index
			taken[run], rank = taken[run]+1, rank+1
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}

// addToSpool keeps a round's samples, as slots of a piece's size.
func (p *pipeline[T]) addToSpool(s *spool[T], stretches []stretch[T]) (err error) {
	for len(stretches) > 0 && err == nil {
		first, kept, n := stretches[0], new(slot[T]), 1
		if first.long() { // Its writer may read it from the input.
			kept.piece = first.piece
			kept.indices = slices.Clone(first.indices)
		} else {
			for tokens := int64(0); n < min(len(stretches), first.maxSamples) && tokens < first.maxTokens && !stretches[n].long(); n++ {
				_, length := p.Data.Span(stretches[n].indices[stretches[n].from])
				tokens += length
			}
		}
		kept.loaded, err = p.keep(stretches[:n], &p.spools.scratch)
		s.slots, s.starts = append(s.slots, kept), append(s.starts, s.starts[len(s.slots)]+int64(n))
		stretches = stretches[n:]
	}
	return err
}

// writeSpooled writes the shard's samples from a spool.
func (p *pipeline[T]) writeSpooled(ctx context.Context, s *spool[T]) error {
	var stretches []stretch[T]
	for places := range slices.Chunk(s.places[p.rank:][:p.samples], shuffledBatchRows) {
		stretches = stretches[:0]
		for _, at := range places {
			i, _ := slices.BinarySearch(s.starts, at+1)
			from := int(at - s.starts[i-1])
			stretches = append(stretches, stretch[T]{s.slots[i-1], from, from + 1})
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := p.write(ctx, stretches); err != nil {
			return err
		}
		p.progress.Advance(p.tokens * int64(len(places)) / p.samples)
	}
	return nil
}
