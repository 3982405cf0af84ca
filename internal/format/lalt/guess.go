package lalt

import (
	"context"
	"encoding/binary"
	"math"
	"math/bits"

	"laltweb/internal/pool"
	"laltweb/internal/tensor"
)

const (
	// sampledRecords and sampledBytes bound the first records, whose lengths are taken to be typical.
	sampledRecords, sampledBytes = 1024, 2 << 20
	// guessWindow is how far a guess looks, and maxGuessableRecord the size above which it sees too few records.
	guessWindow, maxGuessableRecord = 1 << 20, guessWindow / 16
	// A chain's score is its log-odds of being true records. Ids seldom score likely by chance, and hardly ever decisive.
	likely, decisive = 20, 32
)

// byBitLength has a number for each bit length that a 32-bit value can have.
type byBitLength [33]float32

// guessBounds cuts the file into n stretches, which probably start at records.
func (r *reader) guessBounds(ctx context.Context, n int) ([]int64, error) {
	first, err := r.walk(ctx, r.headerSize(), sampledBytes, min(sampledRecords, r.samples), nil)
	if err != nil {
		return nil, err
	}
	var lengths byBitLength
	for i := range first.index.Len() {
		_, length := first.index.Span(i)
		lengths[bits.Len32(uint32(length))]++
	}
	lengths = lengths.shares()
	step := r.file.Size() / int64(n) &^ 3
	bounds, guessers := make([]int64, n+1), make([]guesser, pool.Workers())
	bounds[0], bounds[n] = r.headerSize(), r.file.Size()
	return bounds, pool.Parallel(ctx, n-1, func(worker, i int) error {
		offset := int64(i+1) * step
		return r.file.View(offset, min(step, guessWindow), func(window []byte) error {
			bounds[i+1] = offset + int64(guessers[worker].guess(window, r.dtype.Size(), lengths))
			return nil
		})
	})
}

// A guesser finds a record in the middle of a file.
type guesser struct {
	// chains has the best score of a chain that leads to each place for an id.
	chains []float32
}

// guess returns where a record probably starts in window, given the ids' width
// and the shares of some true lengths.
//
// Any id can pass for a length and start a false chain, so it looks for a chain
// of values that are more like the lengths than like ids. If the records here
// are of another kind, it takes the longest chain, which is the true one if they are short.
func (g *guesser) guess(window []byte, width int, lengths byBitLength) int {
	near := window[:min(len(window), guessWindow/4)]
	ids := sampleValues(near, width).shares()
	var evidence, oneEach byBitLength
	for i := range evidence {
		evidence[i], oneEach[i] = float32(math.Log2(float64(lengths[i]/ids[i]))), 1
	}
	end, score := g.bestChain(window, width, &evidence, decisive)
	if score < likely {
		end, _ = g.bestChain(near, width, &oneEach, math.MaxFloat32)
	}
	return end
}

// bestChain returns the offset in window that the best-scoring chain of records
// leads to, and its score. It stops at the first chain that scores enough.
func (g *guesser) bestChain(window []byte, width int, scores *byBitLength, enough float32) (end int, best float32) {
	g.chains = tensor.Zeros(g.chains, (len(window)-lengthSize)/width+1)
	chains, gap := g.chains, int64(lengthSize/width)
	for slot, score := range chains {
		if score > best {
			if end, best = slot*width, score; best >= enough {
				break
			}
		}
		length := binary.LittleEndian.Uint32(window[slot*width:])
		if next := int64(slot) + gap + int64(length); next < int64(len(chains)) {
			chains[next] = max(chains[next], score+scores[bits.Len32(length)])
		}
	}
	return end, best
}

// sampleValues counts what would be read as a length at about a thousand places in window.
func sampleValues(window []byte, width int) (counts byBitLength) {
	// An odd step does not keep time with records whose size is a power of two.
	for at := 0; at+lengthSize <= len(window); at += (len(window)/width>>10 | 1) * width {
		counts[bits.Len32(binary.LittleEndian.Uint32(window[at:]))]++
	}
	return counts
}

// shares turns counts into probabilities, none of them zero.
func (m byBitLength) shares() byBitLength {
	const unseen = 0.25
	var total float32
	for _, count := range m {
		total += count + unseen
	}
	for i, count := range m {
		m[i] = (count + unseen) / total
	}
	return m
}
