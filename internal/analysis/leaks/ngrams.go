package leaks

import "math/bits"

const wordFactor = 0x9E3779B97F4A7C15

// A roller hashes each run of n words from the hash of the run before, as in Rabin and Karp's search.
type roller struct {
	n int
	// firstFactor is what the first word of a run has been multiplied by when the last is added.
	firstFactor uint64
}

func newRoller(n int) roller {
	r := roller{n, 1}
	for range n {
		r.firstFactor *= wordFactor
	}
	return r
}

// appendHashes appends the hash of each n-gram of words.
func (r roller) appendHashes(dst []uint64, words []word) []uint64 {
	if len(words) < r.n {
		return dst
	}
	var hash uint64
	for _, w := range words[:r.n-1] {
		hash = (hash + uint64(w.hash)) * wordFactor
	}
	var leaving uint64
	for i, w := range words[r.n-1:] {
		hash = (hash + (uint64(w.hash) - leaving)) * wordFactor
		dst, leaving = append(dst, hash), uint64(words[i].hash)*r.firstFactor
	}
	return dst
}

// A bloomFilter turns away nearly all n-grams that no item has, at one read of memory each.
type bloomFilter []uint64

func newBloomFilter(hashes int) bloomFilter {
	const hashesPerWord = 4
	return make(bloomFilter, hashes/hashesPerWord+1)
}

// place returns a word of the filter, and the three bits in it that stand for a hash.
func (f bloomFilter) place(hash uint64) (word *uint64, mask uint64) {
	return &f[scale(hash, len(f))], 1<<(hash>>20&63) | 1<<(hash>>26&63) | 1<<(hash>>32&63)
}

func (f bloomFilter) add(hash uint64) {
	word, mask := f.place(hash)
	*word |= mask
}

// appendPassing appends the place of each of the hashes that may have been added.
func (f bloomFilter) appendPassing(dst []int32, hashes []uint64) []int32 {
	for i, hash := range hashes {
		if word, mask := f.place(hash); *word&mask == mask {
			dst = append(dst, int32(i))
		}
	}
	return dst
}

// scale maps a hash evenly onto the numbers below n.
func scale(hash uint64, n int) uint64 {
	scaled, _ := bits.Mul64(hash, uint64(n))
	return scaled
}
