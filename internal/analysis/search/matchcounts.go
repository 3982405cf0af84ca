package search

import (
	"encoding/binary"
	"math/bits"

	"laltweb/internal/tensor"
)

const (
	// A place in a group of tokens fits a byte.
	groupTokens = 256
	eachByte    = 0x0101010101010101
)

// matchCounts has the number of matches in each token of a block. It works on eight of them at a time, in one word.
type matchCounts struct {
	// counts ends in zeros, up to a whole group.
	counts []uint8
	// marks has a bit for each token that has any, and a spare word.
	marks []uint8
}

// resize returns the counts of so many tokens, to be filled in.
func (m *matchCounts) resize(tokens int) []uint8 {
	m.counts = tensor.Resize(m.counts, (tokens/groupTokens+1)*groupTokens)
	m.marks = tensor.Resize(m.marks, len(m.counts)/8+8)
	clear(m.counts[tokens:])
	return m.counts[:tokens]
}

// creditFollowers adds each token's matches to the count of the id after it, and returns their sum. The
// last token must have none. Most have none, so it first lists those that do, with no branch to mispredict.
func (m *matchCounts) creditFollowers(followers *[traitSlots]int64, ids []int32) (matches int64) {
	var places [groupTokens + 8]uint8
	for from := 0; from < len(ids); from += groupTokens {
		counts, marks := (*[groupTokens]uint8)(m.counts[from:]), (*[groupTokens / 8]uint8)(m.marks[from/8:])
		next, listed := ids[from+1:], 0
		for i := range marks {
			marks[i] = nonzeroBytes(binary.LittleEndian.Uint64(counts[8*i:]))
			set := &setBits[marks[i]]
			binary.LittleEndian.PutUint64(places[uint8(listed):], set.places+uint64(8*i)*eachByte)
			listed += set.count
		}
		for _, at := range places[:listed] {
			count := int64(counts[at])
			followers[next[at]&(traitSlots-1)] += count
			matches += count
		}
	}
	return matches
}

// hasAny reports whether a token from start up to end has matches. It needs [matchCounts.creditFollowers] first.
func (m *matchCounts) hasAny(start, end int32) bool {
	const bitsAtOnce = 56
	for at := uint(start); at < uint(end); at += bitsAtOnce {
		if word := binary.LittleEndian.Uint64(m.marks[at/8:]) >> (at % 8); word != 0 {
			return at+uint(bits.TrailingZeros64(word)) < uint(end)
		}
	}
	return false
}

// nonzeroBytes returns a bit for each byte of a word.
func nonzeroBytes(word uint64) uint8 {
	const lowSeven = 0x7F * eachByte
	return packLowBits((word&lowSeven + lowSeven | word) >> 7)
}

// packLowBits returns the lowest bit of each byte of a word.
func packLowBits(word uint64) uint8 { return uint8(word & eachByte * 0x0102040810204080 >> 56) }

// bitPlaces lists the bits that are set in a byte, each in a byte of places.
type bitPlaces struct {
	places uint64
	count  int
}

var setBits = func() (table [256]bitPlaces) {
	for value := range table {
		set := &table[value]
		for rest := uint8(value); rest != 0; rest &= rest - 1 {
			set.places |= uint64(bits.TrailingZeros8(rest)) << (8 * set.count)
			set.count++
		}
	}
	return table
}()
