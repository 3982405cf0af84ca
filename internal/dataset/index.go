package dataset

import (
	"iter"
	"slices"

	"laltweb/internal/lorenzo"
)

// An Index holds the boundaries of a run of samples, as token positions. It is
// made of segments, so that stretches of a file can be indexed in parallel and
// shards joined without coding anything again. The zero Index is empty.
type Index struct {
	segments []segment
	// The first sample and token of each segment but the first, then the totals.
	sampleEnds, tokenEnds []int64
}

type segment struct {
	// bounds starts with 0 and has one more value than there are samples.
	bounds *lorenzo.Sequence
	// lengths is the segment's packed [Tally] of lengths.
	lengths []byte
	// tokens is the last of bounds. Joining thousands of mapped segments then reads none of them.
	tokens int64
}

func newSegment(bounds *lorenzo.Sequence, lengths []byte) segment {
	s := segment{bounds: bounds, lengths: lengths}
	if bounds.Len() > 0 {
		s.tokens = bounds.At(bounds.Len() - 1)
	}
	return s
}

// Join returns the index of the given runs, one after another.
func Join(runs ...*Index) *Index {
	joined := &Index{}
	for _, run := range runs {
		for _, s := range run.segments {
			joined.add(s)
		}
	}
	return joined
}

func (x *Index) add(s segment) {
	if n := s.bounds.Len() - 1; n > 0 {
		x.sampleEnds = append(x.sampleEnds, x.Len()+int64(n))
		x.tokenEnds = append(x.tokenEnds, x.Tokens()+s.tokens)
		x.segments = append(x.segments, s)
	}
}

// Len returns the number of samples.
func (x *Index) Len() int64 { return before(x.sampleEnds, len(x.sampleEnds)) }

// Tokens returns the number of tokens in all samples.
func (x *Index) Tokens() int64 { return before(x.tokenEnds, len(x.tokenEnds)) }

// Size returns the bytes that the boundaries take.
func (x *Index) Size() (bytes int64) {
	for _, s := range x.segments {
		bytes += int64(s.bounds.Size())
	}
	return bytes
}

// Span returns the position of sample i's first token, and its length.
func (x *Index) Span(i int64) (start, length int64) {
	k := firstAbove(x.sampleEnds, i)
	lo, hi := x.segments[k].bounds.Pair(int(i - before(x.sampleEnds, k)))
	return before(x.tokenEnds, k) + lo, hi - lo
}

// Locate returns the sample that holds a token, and the token's place in it.
func (x *Index) Locate(token int64) (sample, position int64) {
	k := firstAbove(x.tokenEnds, token)
	token -= before(x.tokenEnds, k)
	bounds := x.segments[k].bounds
	i := bounds.Search(token) - 1
	return before(x.sampleEnds, k) + int64(i), token - bounds.At(i)
}

// Bounds fills dst with the starts of the samples from first on. The start of
// the sample after the last is the number of tokens.
func (x *Index) Bounds(dst []int64, first int64) {
	for k := firstAbove(x.sampleEnds, first); len(dst) > 0 && k < len(x.segments); k++ {
		n := min(int64(len(dst)), x.sampleEnds[k]-first)
		x.segments[k].bounds.Decode(dst[:n], int(first-before(x.sampleEnds, k)))
		if base := before(x.tokenEnds, k); base != 0 {
			for i := range dst[:n] {
				dst[i] += base
			}
		}
		dst, first = dst[n:], first+n
	}
	if len(dst) > 0 {
		dst[0] = x.Tokens()
	}
}

// All yields each sample's number and length, in order.
func (x *Index) All() iter.Seq2[int64, int64] {
	return func(yield func(sample, length int64) bool) {
		for first, bounds := range x.chunks(Run{0, x.Len()}) {
			for i := range len(bounds) - 1 {
				if !yield(first+int64(i), bounds[i+1]-bounds[i]) {
					return
				}
			}
		}
	}
}

// Zip yields the lengths that each sample has in x and in other, which has no fewer samples.
func (x *Index) Zip(other *Index) iter.Seq2[int64, [2]int64] {
	return func(yield func(sample int64, lengths [2]int64) bool) {
		others := make([]int64, min(boundsChunk, x.Len())+1)
		for first, bounds := range x.chunks(Run{0, x.Len()}) {
			other.Bounds(others[:len(bounds)], first)
			for i := range len(bounds) - 1 {
				if !yield(first+int64(i), [2]int64{bounds[i+1] - bounds[i], others[i+1] - others[i]}) {
					return
				}
			}
		}
	}
}

// firstAbove returns the first k with ends[k] > v.
func firstAbove(ends []int64, v int64) int {
	k, _ := slices.BinarySearch(ends, v+1)
	return k
}

// before returns the sum of all that precedes item k, given running totals.
func before(ends []int64, k int) int64 {
	if k == 0 {
		return 0
	}
	return ends[k-1]
}

// An IndexBuilder makes an [Index] from the samples' lengths, in order. The
// zero value is ready to use.
type IndexBuilder struct {
	// NoTally saves counting the lengths, for an index whose [Index.Lengths] nobody asks for.
	NoTally bool

	coded   lorenzo.Builder
	tally   Tally
	samples int64
	tokens  int64
	// The first held of pending are lengths that are not yet coded.
	held    int
	pending [1024]int64
}

// Add appends a sample, whose length must not be negative.
func (b *IndexBuilder) Add(length int64) {
	if b.held == len(b.pending) {
		b.flush()
	}
	b.pending[b.held%len(b.pending)] = length
	b.held++
}

// AddAll is Add for many samples.
func AddAll[T int32 | int64](b *IndexBuilder, lengths []T) {
	for len(lengths) > 0 {
		if b.held == len(b.pending) {
			b.flush()
		}
		room := b.pending[b.held:min(len(b.pending), b.held+len(lengths))]
		for i, length := range lengths[:len(room)] {
			room[i] = int64(length)
		}
		b.held, lengths = b.held+len(room), lengths[len(room):]
	}
}

// Len returns the number of samples so far.
func (b *IndexBuilder) Len() int64 { return b.samples + int64(b.held) }

// flush turns the pending lengths into the samples' starts and codes those.
func (b *IndexBuilder) flush() {
	batch, tokens := b.pending[:b.held], b.tokens
	if !b.NoTally {
		b.tally.AddEach(batch)
	}
	for i, length := range batch {
		batch[i] = tokens
		tokens += length
	}
	b.coded.Append(batch...)
	b.samples, b.tokens, b.held = b.Len(), tokens, 0
}

// Finish returns the index. The builder must not be used again.
func (b *IndexBuilder) Finish() *Index {
	b.flush()
	b.coded.Append(b.tokens)
	index := &Index{}
	index.add(newSegment(b.coded.Finish(), b.tally.Pack()))
	return index
}
