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
	// mostAbreast is about as many loads as a processor keeps under way.
	mostAbreast = 16
	// These bound the bytes that each chain has mapped, and the records that it passes, at a time.
	skimWindow, skimTurns = 4 << 20, 8 << 10
)

// A chain is a stretch being skimmed. It ends at stop, or with no records left.
type chain struct {
	at, stop, left int64
	index          dataset.IndexBuilder
}

func (c *chain) ended() bool { return c.at >= c.stop || c.left <= 0 }

// skim is [reader.walk] from each of bounds to the next, for a file in memory.
func (r *reader) skim(ctx context.Context, bounds []int64, advance func(int64)) ([]stretch, error) {
	chains := make([]*chain, len(bounds)-1)
	for i := range chains {
		chains[i] = &chain{at: bounds[i], stop: min(bounds[i+1], r.file.Size()-lengthSize+1), left: r.samples}
	}
	found := new(hops)
	for live := slices.Clone(chains); ; {
		if live = slices.DeleteFunc(live, (*chain).ended); len(live) == 0 {
			break
		}
		extents := make([]storage.Extent, len(live))
		for i, c := range live {
			extents[i] = storage.Extent{Offset: c.at, Length: min(skimWindow, c.stop+lengthSize-1-c.at)}
		}
		err := r.file.Skim(extents, func(windows [][]byte) { found.collect(windows, r.shift()) })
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

// hops are the unchecked lengths of the records in several windows, a column for each.
type hops struct {
	lengths [skimTurns][mostAbreast]int32
	count   [mostAbreast]int
}

// collect follows the records in windows, each of which starts at one. Every
// length is a cache miss that depends on the one before, so the windows take
// turns and their waits overlap. The shorter the loop, the more of them do.
func (h *hops) collect(windows [][]byte, shift int) {
	clear(h.count[:])
	var next [mostAbreast]uint64
	for turn, moved := 0, true; moved && turn < skimTurns; turn++ {
		moved = false
		for i, window := range windows[:min(len(windows), mostAbreast)] {
			if at, end := next[i], next[i]+lengthSize; end <= uint64(len(window)) {
				length := binary.LittleEndian.Uint32(window[at:end:end])
				next[i] = end + uint64(length)<<(shift&3)
				h.lengths[turn][i], h.count[i], moved = int32(length), turn+1, true
			}
		}
	}
}

// extend adds a column's records to c until it ends, as it does at a damaged one.
func (r *reader) extend(c *chain, h *hops, column int) {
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
