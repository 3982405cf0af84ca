package dataset

import (
	"cmp"
	"context"
	"slices"

	"laltweb/internal/pool"
	"laltweb/internal/tensor"
)

const (
	// A block of a local file fits the processor's cache. A block of a remote file has to be worth a round trip.
	localBlockTokens  = 64 << 10
	remoteBlockTokens = 4 << 20
	// A part is small enough that jobs take turns often.
	maxPartTokens = 8 << 20
	partSamples   = 256 << 10
	// A small shard has smaller parts, so that workers share it evenly.
	minPartTokens, partsWanted = 2 << 20, 16
)

// A Part is a run of whole samples of one shard: one task of a parallel scan.
type Part struct {
	Shard *Shard
	Run
	Tokens int64
}

// Parts divides the shard, in order and the same way on every machine.
func (s *Shard) Parts() (parts []Part) {
	samples := s.Samples()
	partTokens := min(max(samples.Tokens()/partsWanted, minPartTokens), maxPartTokens)
	for first, start := int64(0), int64(0); first < samples.Len(); {
		end := min(first+partSamples, samples.Len())
		if start+partTokens < samples.Tokens() {
			last, _ := samples.Locate(start + partTokens)
			end = min(end, last+1)
		}
		lastStart, lastLength := samples.Span(end - 1)
		parts = append(parts, Part{Shard: s, Run: Run{first, end}, Tokens: lastStart + lastLength - start})
		first, start = end, lastStart+lastLength
	}
	return parts
}

// scanParts scans parts side by side, with copies of an unused scanner. It calls
// begin on a worker before each part, for the function that visits its blocks.
// Package scan has the full driver, which this package cannot import.
func scanParts(ctx context.Context, parts []Part, scanner Scanner, begin func(part int) (visit func(*Block) error)) error {
	scanners := slices.Repeat([]Scanner{scanner}, pool.Workers())
	return pool.Parallel(ctx, len(parts), func(worker, i int) error { return scanners[worker].Scan(ctx, parts[i], begin(i)) })
}

// A Scanner reads parts block by block, with positioned reads. Give one to
// each worker of [pool.Parallel]. The zero value is ready to use.
type Scanner struct {
	Extras
	// Progress advances by the tokens handed over.
	Progress *Progress
	// BlockTokens overrides the size of a block, so that tests can force fragments.
	BlockTokens int64

	block                  Block
	starts, ends           []int64
	stored                 []byte
	exact                  []int64
	ids, labels, attention []int32
}

// Scan calls visit with each block of the part, in order, until it fails. A
// nil result also means that the files were unchanged throughout.
func (sc *Scanner) Scan(ctx context.Context, part Part, visit func(*Block) error) error {
	err := sc.scan(ctx, part, visit)
	return cmp.Or(part.Shard.Check(), err)
}

func (sc *Scanner) scan(ctx context.Context, part Part, visit func(*Block) error) error {
	shard, size := part.Shard, cmp.Or(sc.BlockTokens, localBlockTokens)
	chunk := int64(4 * boundsChunk)
	if shard.Remote() {
		size, chunk = cmp.Or(sc.BlockTokens, remoteBlockTokens), partSamples
	}
	deliver := func(from, to int64) error {
		if err := cmp.Or(ctx.Err(), sc.load(shard, from, to)); err != nil {
			return err
		}
		sc.Progress.Advance(sc.block.Tokens)
		return visit(&sc.block)
	}
	for first := part.First; first < part.End; first += chunk {
		n := int(min(chunk, part.End-first))
		sc.starts, sc.ends = tensor.Resize(sc.starts, n+1), tensor.Resize(sc.ends, n+1)
		shard.places(sc.starts, sc.ends, first)
		for i := 0; i < n; i += sc.block.Len() {
			sc.block.First = first + int64(i)
			if err := sc.emit(sc.starts[i:n], sc.ends[i:n], size, deliver); err != nil {
				return err
			}
		}
	}
	return nil
}

// emit delivers as many of the samples as fit in one block, or else the first in fragments.
func (sc *Scanner) emit(starts, ends []int64, size int64, deliver func(from, to int64) error) error {
	b, origin := &sc.block, starts[0]
	if n := firstAbove(ends, origin+size); n > 0 {
		b.Starts, b.Ends, b.Offset, b.Rest = tensor.Resize(b.Starts, n), tensor.Resize(b.Ends, n), 0, 0
		b.Tokens = placeFrom(origin, b.Ends, ends) - placeFrom(origin, b.Starts, starts)
		return deliver(origin, ends[n-1])
	}
	for from := origin; from < ends[0]; from += size {
		to := min(from+size, ends[0])
		b.Starts, b.Ends = append(b.Starts[:0], 0), append(b.Ends[:0], int32(to-from))
		b.Offset, b.Tokens, b.Rest = from-origin, to-from, ends[0]-to
		if err := deliver(from, to); err != nil {
			return err
		}
	}
	return nil
}

// placeFrom fills places with the first of some slots, counted from origin, and returns their sum.
func placeFrom(origin int64, places []int32, slots []int64) (sum int64) {
	for i, slot := range slots[:len(places)] {
		places[i] = int32(slot - origin)
		sum += slot - origin
	}
	return sum
}

// load reads the slots from one up to another into the block.
func (sc *Scanner) load(shard *Shard, from, to int64) (err error) {
	b, n := &sc.block, int(to-from)
	b.Labels, b.Attention, b.BadMasks, b.exact = nil, nil, b.BadMasks[:0], nil
	b.shard, b.slot = shard, from
	if err := sc.loadIDs(&shard.IDs, from, n); err != nil {
		return err
	}
	if sc.Labels && shard.Labels.Source != nil {
		if b.Labels, err = sc.loadExtra(&sc.labels, &shard.Labels, from, n); err != nil {
			return err
		}
		if shard.LossMask {
			b.findBadMasks(b.Labels, false)
			applyLossMask(b.Labels, b.IDs)
		}
	}
	if sc.Attention && shard.MarksPadding() {
		return sc.loadAttention(shard, from, n)
	}
	return nil
}

func (sc *Scanner) loadAttention(shard *Shard, from int64, n int) (err error) {
	b := &sc.block
	if shard.Attention.Source != nil {
		if b.Attention, err = sc.loadExtra(&sc.attention, &shard.Attention, from, n); err != nil {
			return err
		}
		b.findBadMasks(b.Attention, true)
	} else {
		sc.attention = tensor.Resize(sc.attention, n+1)
		b.Attention = sc.attention[:n]
		for i := range b.Attention {
			b.Attention[i] = 1
		}
	}
	if shard.Packed() {
		b.markPadding()
	}
	return nil
}

func (sc *Scanner) loadIDs(column *Column, from int64, n int) error {
	sc.ids = tensor.Resize(sc.ids, n)
	sc.block.IDs = sc.ids
	if column.DType == tensor.Int32 {
		return column.Source.ReadFull(tensor.Bytes(sc.ids), column.byteOf(from))
	}
	stored, err := sc.read(column, from, n)
	if err != nil || tensor.Narrow(sc.ids, column.DType, stored) {
		return err
	}
	sc.exact = tensor.Resize(sc.exact, n)
	tensor.Convert(sc.exact, column.DType, stored)
	for i, id := range sc.exact {
		sc.ids[i] = Surrogate32(id)
	}
	sc.block.exact = sc.exact
	return nil
}

func (sc *Scanner) loadExtra(buffer *[]int32, column *Column, from int64, n int) ([]int32, error) {
	stored, err := sc.read(column, from, n)
	if err != nil {
		return nil, err
	}
	*buffer = tensor.Resize(*buffer, n+1) // One spare value keeps an empty block's column from being nil.
	tensor.Convert(*buffer, column.DType, stored)
	return (*buffer)[:n], nil
}

func (sc *Scanner) read(column *Column, from int64, n int) ([]byte, error) {
	sc.stored = tensor.Resize(sc.stored, n*column.DType.Size())
	return sc.stored, column.Source.ReadFull(sc.stored, column.byteOf(from))
}
