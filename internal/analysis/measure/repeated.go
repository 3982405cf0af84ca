package measure

import (
	"context"
	"math/bits"

	"laltweb/internal/dataset"
	"laltweb/internal/tensor"
)

const (
	// spanTokens is the length of the spans that count as repeated.
	spanTokens = 13
	// maxSpans is how many different spans of a giant sample are remembered before starting afresh.
	maxSpans = 1 << 20
)

// The rolling hash multiplies all its terms at each step, so a term leaves the span times leaving.
const multiplier = 0x9e3779b97f4a7c15

var leaving = func() uint64 {
	power := uint64(1)
	for range spanTokens {
		power *= multiplier
	}
	return power
}()

// repeatedMeasure is the share of tokens inside a span that came earlier in the sample.
func repeatedMeasure(context.Context, Inputs) (method, error) {
	return method{newMeter: func() meter { return new(repeatMeter).add }}, nil
}

type repeatMeter struct {
	seen spanSet
	// hash is a rolling hash of the last spanTokens ids, whose own hashes are in the ring recent.
	hash   uint64
	recent [16]uint64
	// repeated counts the tokens in repeated spans, all of which lie before countedTo.
	repeated, countedTo int64
}

func (m *repeatMeter) add(b *dataset.Block, i int) float64 {
	ids := b.Sample(i)
	if b.Offset == 0 {
		m.seen.reset(int64(len(ids)) + b.Rest)
		*m = repeatMeter{seen: m.seen}
	}
	position := b.Offset
	for _, id := range ids {
		own := scramble(id)
		m.hash = m.hash*multiplier + own - m.recent[(position-spanTokens)&15]*leaving
		m.recent[position&15] = own
		if position++; position >= spanTokens && !m.seen.add(m.hash) {
			m.repeated += min(spanTokens, position-m.countedTo)
			m.countedTo = position
		}
	}
	return perToken(float64(m.repeated), b, i)
}

func scramble(id int32) uint64 {
	x := (uint64(uint32(id)) + 1) * 0xbf58476d1ce4e5b9
	return x ^ x>>29
}

// A spanSet is a set of hashes, with open addressing. An empty slot holds 0.
type spanSet struct {
	slots []uint64
	shift int
	count int
}

// reset empties the set, and sizes it for a sample's length so that short samples are cheap.
func (s *spanSet) reset(length int64) {
	size := bits.Len64(uint64(min(length, maxSpans-1))) + 2
	s.slots, s.shift, s.count = tensor.Zeros(s.slots, 1<<size), 64-size, 0
}

// add reports whether the hash is new.
func (s *spanSet) add(hash uint64) bool {
	hash |= 1
	for slot := int(hash >> s.shift); ; slot = (slot + 1) & (len(s.slots) - 1) {
		switch s.slots[slot] {
		case hash:
			return false
		case 0:
			if s.slots[slot], s.count = hash, s.count+1; s.count == maxSpans {
				s.reset(maxSpans)
			}
			return true
		}
	}
}
