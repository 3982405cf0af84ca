package duplicates

import (
	"math/bits"

	"laltweb/internal/tensor"
)

// A sieve finds the repeats among values that are random already. A counting filter
// that fits the processor's cache clears most of them with no branch, and the rest are compared.
type sieve struct {
	// once and twice have a bit for each slot, which is the low bits of a value.
	once, twice []uint64
	suspects    [pageValues]uint32
	// seen is a hash table in which 0 marks an empty slot. It takes room more values.
	seen []uint32
	room int
}

// repeats returns each value as often as it repeats. One that the table cannot
// hold is returned too, which only costs its sample a closer look.
func (s *sieve) repeats(pages [][]uint32, expected int) (repeats []uint32) {
	const slotsPerValue = 8
	words := 1 << bits.Len(uint(slotsPerValue*expected/64))
	s.once, s.twice = tensor.Zeros(s.once, words), tensor.Zeros(s.twice, words)
	for _, page := range pages {
		s.count(page)
	}
	var crowded uint
	for _, word := range s.twice {
		crowded += uint(bits.OnesCount64(word))
	}
	s.seen = tensor.Zeros(s.seen, 8<<bits.Len(crowded))
	s.room = len(s.seen) / 2
	for _, page := range pages {
		repeats = s.appendSeen(repeats, s.suspectsIn(page))
	}
	return repeats
}

func (s *sieve) count(page []uint32) {
	once, twice := s.once, s.twice[:len(s.once)]
	for _, value := range page {
		word, bit := int(value/64)&(len(once)-1), uint64(1)<<(value%64)
		twice[word] |= once[word] & bit
		once[word] |= bit
	}
}

// suspectsIn returns the values that share their slot.
func (s *sieve) suspectsIn(page []uint32) []uint32 {
	var n uint64
	for _, value := range page {
		s.suspects[n%pageValues] = value
		n += s.twice[int(value/64)&(len(s.twice)-1)] >> (value % 64) & 1
	}
	return s.suspects[:n]
}

// appendSeen adds values to the table, and appends those that it had.
func (s *sieve) appendSeen(repeats, values []uint32) []uint32 {
	seen, mask := s.seen, uint32(len(s.seen)-1)
	for _, value := range values {
		slot := bits.ReverseBytes32(value) & mask // Suspects share their low bits.
		for seen[slot] != 0 && seen[slot] != value {
			slot = (slot + 1) & mask
		}
		if seen[slot] == value || s.room == 0 {
			repeats = append(repeats, value)
		} else {
			seen[slot] = value
			s.room--
		}
	}
	return repeats
}
