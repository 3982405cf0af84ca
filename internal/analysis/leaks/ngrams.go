package leaks

import (
	"iter"

	"laltweb/internal/analysis"
)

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

// hashes yields the place in words at which each n-gram starts, and its hash.
func (r roller) hashes(words []word) iter.Seq2[int, uint64] {
	return func(yield func(int, uint64) bool) {
		lead := min(r.n-1, len(words))
		var hash, leaving uint64
		for i := range lead {
			hash = (hash + uint64(words[i].hash)) * wordFactor
		}
		lasts := words[lead:]
		firsts := words[:len(lasts)]
		for i := range lasts {
			hash = (hash + (uint64(lasts[i].hash) - leaving)) * wordFactor
			if leaving = uint64(firsts[i].hash) * r.firstFactor; !yield(i, hash) {
				return
			}
		}
	}
}

// A bloomFilter turns away nearly all n-grams that no item has, at one read of memory each.
type bloomFilter []uint64

func newBloomFilter(hashes int) bloomFilter {
	const hashesPerWord = 4
	return make(bloomFilter, hashes/hashesPerWord+1)
}

// place returns a word of the filter, and the three bits in it that stand for a hash.
func (f bloomFilter) place(hash uint64) (word *uint64, mask uint64) {
	return &f[analysis.Scale(hash, len(f))], 1<<(hash>>20&63) | 1<<(hash>>26&63) | 1<<(hash>>32&63)
}

func (f bloomFilter) add(hash uint64) {
	word, mask := f.place(hash)
	*word |= mask
}

// An ngram is a run of words, by its hash and the place of its first.
type ngram struct {
	hash  uint64
	first int
}

// sift stores in dst the n-grams of words that may have been added, and returns how many.
func (f bloomFilter) sift(dst []ngram, r roller, words []word) (n int) {
	for first, hash := range r.hashes(words) {
		if word, mask := f.place(hash); *word&mask == mask {
			dst[n] = ngram{hash, first}
			n++
		}
	}
	return n
}
