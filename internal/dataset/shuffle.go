package dataset

import "math/bits"

// shuffleRounds is far more than large sets need. Sets of a few samples need
// them all for each order to be about equally likely.
const shuffleRounds = 12

// Batch returns one step of the seeded shuffle of n items, as numbers below n,
// and the epoch that the step is in. An epoch returns each item once, and its
// last batch may be short.
//
// Users rely on getting the same batch from every release, so nothing in this
// file may change its results.
func Batch(n int64, seed uint64, step, size int64) (items []int64, epoch int64) {
	if n == 0 {
		return nil, 0
	}
	steps := (n + size - 1) / size
	epoch = step / steps
	order, first := newShuffle(n, seed, epoch), step%steps*size
	items = make([]int64, min(size, n-first))
	for i := range items {
		items[i] = order.at(first + int64(i))
	}
	return items, epoch
}

// A shuffle is a Feistel network over the next power of two, which is applied
// again until the result is in range. Any place costs the same, and nothing is stored.
type shuffle struct {
	n                 uint64
	lowBits, highBits int
	keys              [shuffleRounds]uint64
}

func newShuffle(n int64, seed uint64, epoch int64) shuffle {
	width := max(bits.Len64(uint64(n-1)), 6)
	s := shuffle{n: uint64(n), lowBits: width / 2, highBits: width - width/2}
	key := mix(mix(seed) + uint64(epoch))
	for i := range s.keys {
		key = mix(key)
		s.keys[i] = key
	}
	return s
}

func (s *shuffle) at(place int64) int64 {
	lowMask, highMask := uint64(1)<<s.lowBits-1, uint64(1)<<s.highBits-1
	low, high := uint64(place)&lowMask, uint64(place)>>s.lowBits
	for {
		for i := 0; i < shuffleRounds; i += 2 {
			low ^= mix(high^s.keys[i]) & lowMask
			high ^= mix(low^s.keys[i+1]) & highMask
		}
		if item := high<<s.lowBits | low; item < s.n {
			return int64(item)
		}
	}
}

// mix is one step of SplitMix64.
func mix(x uint64) uint64 {
	x += 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
