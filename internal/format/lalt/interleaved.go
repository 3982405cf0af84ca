package lalt

import (
	"cmp"
	"context"
	"encoding/binary"
	"slices"

	"laltweb/internal/dataset"
	"laltweb/internal/storage"
)

const (
	// maxChains is about as many loads from memory as a processor can have in flight.
	maxChains = 16
	// chainWindow bounds the bytes that each chain has mapped at a time, and chainTurns the records that it passes.
	chainWindow, chainTurns = 4 << 20, 8 << 10
)

// A chain is a stretch under an interleaved walk. It ends at stop, or with no records left.
type chain struct {
	at, stop, left int64
	index          dataset.IndexBuilder
}

func (c *chain) ended() bool { return c.at >= c.stop || c.left <= 0 }

// walkInterleaved is [reader.walk] from each of bounds to the next, for a file in memory.
func (r *reader) walkInterleaved(ctx context.Context, bounds []int64, advance func(int64)) ([]stretch, error) {
	chains := make([]*chain, len(bounds)-1)
	for i := range chains {
		chains[i] = &chain{at: bounds[i], stop: min(bounds[i+1], r.file.Size()-lengthSize+1), left: r.samples}
	}
	found := new(lengthTable)
	for live := slices.Clone(chains); ; {
		if live = slices.DeleteFunc(live, (*chain).ended); len(live) == 0 {
			break
		}
		extents := make([]storage.Extent, len(live))
		for i, c := range live {
			extents[i] = storage.Extent{Offset: c.at, Length: min(chainWindow, c.stop+lengthSize-1-c.at)}
		}
		err := r.file.ViewOnce(extents, func(windows [][]byte) { found.collect(windows, r.shift()) })
		if err := cmp.Or(ctx.Err(), err); err != nil {
			return nil, err
		}
		for i, c := range live {
			if r.extend(c, found, i); advance != nil {
				advance(c.at - extents[i].Offset)
			}
		}
	}
	walked := make([]stretch, len(chains))
	for i, c := range chains {
		walked[i] = stretch{start: bounds[i], end: c.at, index: c.index.Finish()}
	}
	return walked, nil
}

// A lengthTable has the unchecked lengths of the records in several windows, a column for each.
type lengthTable struct {
	lengths [chainTurns][maxChains]int32
	count   [maxChains]int
}

// collect follows the records in windows, each of which starts at one. Every
// length is a cache miss that depends on the one before, so the windows take
// turns and their waits overlap. The shorter the loop, the more of them do.
func (h *lengthTable) collect(windows [][]byte, shift int) {
	clear(h.count[:])
	var next [maxChains]uint64
	for turn, moved := 0, true; moved && turn < chainTurns; turn++ {
		moved = false
		for i, window := range windows[:min(len(windows), maxChains)] {
			if at, end := next[i], next[i]+lengthSize; end <= uint64(len(window)) {
				length := binary.LittleEndian.Uint32(window[at:end:end])
				next[i] = end + uint64(length)<<(shift&3)
				h.lengths[turn][i], h.count[i], moved = int32(length), turn+1, true
			}
		}
	}
}

// extend adds a column's records to c until it ends, as it does at a damaged one.
func (r *reader) extend(c *chain, h *lengthTable, column int) {
	size, shift := r.file.Size(), r.shift()
	for turn := range h.count[column] {
		length := int64(h.lengths[turn][column])
		next := c.at + lengthSize + length<<shift
		if c.ended() || length < 0 || next > size {
			c.stop = c.at
			return
		}
		c.index.Add(length)
		c.at, c.left = next, c.left-1
	}
}
