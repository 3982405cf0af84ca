package duplicates

import (
	"context"
	"sync/atomic"

	"laltweb/internal/analysis"
	"laltweb/internal/tensor"
)

const (
	// filterBits is the size of a filter for each hash in it. One other hash in passRate is allowed for as getting through.
	filterBits = 16
	passRate   = 64
	// minScreened is the number of samples below which the buckets cost less than a second look at the hashes.
	minScreened = 1 << 18
)

// A bloom is a Bloom filter of fingerprints that keeps all of one's bits in a word. Workers may add to it at once.
type bloom []atomic.Uint64

// patterns are words with four bits set, or by chance fewer. Looking one up takes half the time of making it.
var patterns = func() (words [1024]uint64) {
	for i := range words {
		mixed := uint64(i+1) * 0x9E3779B97F4A7C15
		mixed = (mixed ^ mixed>>29) * 0xBF58476D1CE4E5B9 >> 40
		words[i] = 1<<(mixed&63) | 1<<(mixed>>6&63) | 1<<(mixed>>12&63) | 1<<(mixed>>18&63)
	}
	return words
}()

func newBloom(n int64) bloom { return make(bloom, n*filterBits/64+1) }

func (b bloom) size() int64 { return 8 * int64(len(b)) }

func (b bloom) place(f fingerprint) (word *atomic.Uint64, bits uint64) {
	return &b[analysis.Scale(uint64(f)<<fingerprintShift, len(b))], patterns[f%fingerprint(len(patterns))]
}

func (b bloom) add(f fingerprint) {
	word, bits := b.place(f)
	word.Or(bits)
}

func (b bloom) has(f fingerprint) bool {
	word, bits := b.place(f)
	return word.Load()&bits == bits
}

// sift returns the places, in the memory of places, of the hashes that the filter may have. A nil filter has all.
func (b bloom) sift(places []int32, all hashes) []int32 {
	places = tensor.Resize(places, all.len()+1)
	n := 0
	for i, hi := range all.hi {
		// Without a branch on the filter's word, the loads of many overlap.
		if places[n] = int32(i); b == nil || b.has(fingerprintOf(hi)) {
			n++
		}
	}
	return places[:n]
}

// chooseFilter gives the match a filter, where one spares the buckets most samples. It returns about how many get through.
func (m *match) chooseFilter(ctx context.Context) (entries int64, err error) {
	small, large := m.own, m.other
	if small.Len() > large.Len() {
		small, large = large, small
	}
	samples := small.Len() + large.Len()
	switch {
	case 0 < small.Len() && small.Len() < min(large.Len()/4, m.Memory.Limit()/filterBits):
		// Most of a training set is not in a validation set.
		m.filter = newBloom(small.Len())
		m.progress.Expect(small.Len())
		return min(samples, (1+maxListed)*small.Len()+large.Len()/passRate), m.each(ctx, small, func(all hashes, _ int64) {
			for _, hi := range all.hi {
				m.filter.add(fingerprintOf(hi))
			}
		})
	case m.Cache != nil && samples >= minScreened:
		repeats, err := m.screen(ctx, samples)
		return min(samples, 2*repeats+samples/passRate), err
	}
	return samples, nil
}
