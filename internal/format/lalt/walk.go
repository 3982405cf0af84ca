package lalt

import (
	"cmp"
	"context"
	"encoding/binary"
	"math/bits"

	"laltweb/internal/dataset"
)

const (
	// Reads grow from the smallest window while records are short, and return to
	// it when the last record, or the average one, is better skipped than read.
	smallestWindow = 4 << 10
	localWindow    = 256 << 10
	remoteWindow   = 8 << 20
)

// A stretch is a run of intact records.
type stretch struct {
	start, end int64
	index      *dataset.Index
}

// walk follows at most limit records, from the one at start until one begins
// at or after stop or is damaged.
func (r *reader) walk(ctx context.Context, start, stop, limit int64, advance func(int64)) (stretch, error) {
	window, largest := int64(smallestWindow), int64(localWindow)
	if r.file.Remote() {
		window, largest = remoteWindow/4, remoteWindow
	}
	var index dataset.IndexBuilder
	var buffer []byte
	at := start
	for damaged := false; !damaged && at < stop && at+lengthSize <= r.file.Size() && index.Len() < limit; {
		n := min(window, stop+lengthSize-1-at, r.file.Size()-at)
		if int64(len(buffer)) < n {
			buffer = make([]byte, n)
		}
		if err := cmp.Or(ctx.Err(), r.file.ReadFull(buffer[:n], at)); err != nil {
			return stretch{}, err
		}
		var walked int64
		walked, damaged = r.follow(&index, buffer[:n], r.file.Size()-at, limit-index.Len())
		if at += walked; advance != nil {
			advance(walked)
		}
		if window = min(4*window, largest); max(walked-n, (at-start)/max(index.Len(), 1)) > largest/4 {
			window = smallestWindow
		}
	}
	return stretch{start: start, end: at, index: index.Finish()}, nil
}

// follow adds the records whose lengths lie in window, which starts at one and
// has room bytes of the file from there on.
func (r *reader) follow(index *dataset.IndexBuilder, window []byte, room, limit int64) (walked int64, damaged bool) {
	shift := r.shift()
	for last := int64(len(window)) - lengthSize; walked <= last && limit > 0; limit-- {
		length := lengthAt(window, walked)
		next := walked + lengthSize + length<<shift
		if length < 0 || next > room {
			return walked, true
		}
		index.Add(length)
		walked = next
	}
	return walked, false
}

func lengthAt(data []byte, offset int64) int64 {
	return int64(int32(binary.LittleEndian.Uint32(data[offset:])))
}

// shift turns a number of ids into bytes. The mask spares loops a range check.
func (r *reader) shift() int { return bits.TrailingZeros(uint(r.dtype.Size())) & 3 }
