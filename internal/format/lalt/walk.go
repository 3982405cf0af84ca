package lalt

import (
	"cmp"
	"context"
	"encoding/binary"
	"math/bits"

	"laltweb/internal/dataset"
	"laltweb/internal/pool"
)

const (
	// A file is walked in this many stretches, within these sizes. Each costs a guess.
	stretches                       = 16
	smallestStretch, largestStretch = 32 << 20, 256 << 20
	// Reads grow from the smallest window while records are short, and return to
	// it after a record that is better skipped than read.
	smallestWindow = 4 << 10
	localWindow    = 256 << 10
	remoteWindow   = 8 << 20
)

// A stretch is a run of intact records.
type stretch struct {
	start, end int64
	index      *dataset.Index
}

// walkInParallel indexes the intact records that the header counts.
//
// Records form a chain, so only the first one's place is known. Each task
// therefore starts from a guess, and its work counts only if the task before it
// ended exactly there. After a wrong guess the stretch is walked again.
func (r *reader) walkInParallel(ctx context.Context, size int64, advance func(int64)) (stretch, error) {
	n := int(max(r.file.Size()/size, 1))
	if n == 1 { // Outside the pool, many small remote shards can wait at once.
		return r.walk(ctx, r.headerSize(), r.file.Size(), r.samples, advance)
	}
	starts := make([]int64, n+1)
	starts[0], starts[n] = r.headerSize(), r.file.Size()
	err := pool.Parallel(ctx, n-1, func(_, i int) (err error) {
		starts[i+1], err = r.guessRecord(int64(i+1)*size&^3, min(size, localWindow))
		return err
	})
	if err != nil {
		return stretch{}, err
	}
	guessed := make([]stretch, n)
	err = pool.Parallel(ctx, n, func(_, i int) (err error) {
		guessed[i], err = r.walk(ctx, starts[i], starts[i+1], r.samples, advance)
		return err
	})
	if err != nil {
		return stretch{}, err
	}

	var runs []*dataset.Index
	end, left := r.headerSize(), r.samples
	for i, s := range guessed {
		if s.start != end || s.index.Len() > left {
			if s, err = r.walk(ctx, end, starts[i+1], left, nil); err != nil {
				return stretch{}, err
			}
		}
		runs, end, left = append(runs, s.index), s.end, left-s.index.Len()
		if end < starts[i+1] {
			break // Either damage or the header's count has ended the chain.
		}
	}
	return stretch{start: r.headerSize(), end: end, index: dataset.Join(runs...)}, nil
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
		if window = min(4*window, largest); walked-n > largest/4 {
			window = smallestWindow
		}
	}
	return stretch{start: start, end: at, index: index.Finish()}, nil
}

// follow adds the records whose lengths lie in window, which starts at one and
// has room bytes of the file from there on.
func (r *reader) follow(index *dataset.IndexBuilder, window []byte, room, limit int64) (walked int64, damaged bool) {
	shift := bits.TrailingZeros(uint(r.dtype.Size())) & 3
	for last := int64(len(window)) - lengthSize; walked <= last && limit > 0; limit-- {
		length := int64(int32(binary.LittleEndian.Uint32(window[walked:])))
		next := walked + lengthSize + length<<shift
		if length < 0 || next > room {
			return walked, true
		}
		index.Add(length)
		walked = next
	}
	return walked, false
}

// guessRecord returns where a record probably starts in the size bytes at
// offset. Any id can pass for a length, but a false chain soon leaves the
// window or falls in with the true one. So the longest chain ends on a record.
func (r *reader) guessRecord(offset, size int64) (int64, error) {
	window := make([]byte, size)
	if err := r.file.ReadFull(window, offset); err != nil {
		return 0, err
	}
	width := r.dtype.Size()
	slots := (len(window)-lengthSize)/width + 1
	// chain has the most records that lead to each slot.
	chain, best := make([]int32, slots), 0
	for slot := range chain {
		length := int(binary.LittleEndian.Uint32(window[slot*width:]))
		if next := slot + lengthSize/width + length; next < slots {
			chain[next] = max(chain[next], chain[slot]+1)
		}
		if chain[slot] > chain[best] {
			best = slot
		}
	}
	return offset + int64(best*width), nil
}
