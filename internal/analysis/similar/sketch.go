package similar

import (
	"math"
	"math/bits"

	"laltweb/internal/dataset"
	"laltweb/internal/scan"
	"laltweb/internal/tensor"
)

const (
	binBits = 7
	nBins   = 1 << binBits
	noSpan  = math.MaxUint64

	// missRate is the chance that a banding may give a pair 0.1 above the threshold to share no key.
	missRate = 0.002
	maxRows  = 8
)

// A banding cuts a sketch into bands of some rows. Two documents of similarity s share a band's key with the chance s^rows.
type banding struct{ rows, bands int }

// keysEach counts a document's keys: one that only its exact copies share, so that none is ever missed, and then the bands'.
func (b banding) keysEach() int { return 1 + b.bands }

// bandingFor returns the most selective banding that meets missRate. Thresholds
// with the same first digit, and all from 0.8 up, share one, and so their cache.
func bandingFor(threshold float64) banding {
	toFind := min(math.Floor(10*threshold+1e-9)/10+0.1, 0.9)
	for rows := maxRows; ; rows-- {
		bands := int(math.Ceil(math.Log(missRate) / math.Log1p(-math.Pow(toFind, float64(rows)))))
		if bands <= nBins/rows || rows == 1 {
			return banding{rows, bands}
		}
	}
}

// A sketch is a one-permutation MinHash: a span's hash picks a bin, and each bin keeps its least hash.
type sketch [nBins]uint64

// add returns the sum of the spans' hashes. It is unrolled by hand, as it is most of the work of a scan.
func (s *sketch) add(ids []int32) (sum uint64) {
	text := tensor.Bytes(ids)
	for ; len(text) >= spanBytes+12; text = text[16:] {
		a, b := hashSpan((*[spanBytes]byte)(text)), hashSpan((*[spanBytes]byte)(text[4:]))
		c, d := hashSpan((*[spanBytes]byte)(text[8:])), hashSpan((*[spanBytes]byte)(text[12:]))
		sum += s.keep(a) + s.keep(b) + s.keep(c) + s.keep(d)
	}
	for ; len(text) >= spanBytes; text = text[4:] {
		sum += s.keep(hashSpan((*[spanBytes]byte)(text)))
	}
	return sum
}

// keep puts a hash in its bin if it is the least there, and returns it.
func (s *sketch) keep(hash uint64) uint64 {
	bin := &s[hash>>(64-binBits)]
	*bin = min(*bin, hash)
	return hash
}

// densify fills each empty bin from the first filled one in a fixed, scattered
// order of its own. Two sketches then agree on any bin with the chance of their similarity.
func (s *sketch) densify() {
	var low, high uint64
	for i := 63; i >= 0; i-- {
		low, high = appendIsFilled(low, s[i]), appendIsFilled(high, s[64+i])
	}
	filled, empty := [2]uint64{low, high}, [2]uint64{^low, ^high}
	// Triangular numbers, times any odd number, take every value below a power of two.
	for round := uint(1); empty[0]|empty[1] != 0 && round < nBins; round++ {
		offset := round * (round + 1) / 2 * 37 % nBins
		for half := range uint(2) {
			from := (half + offset/64) % 2
			donors := filled[from]>>(offset%64) | filled[1-from]<<(64-offset%64)
			for takers := empty[half] & donors; takers != 0; takers &= takers - 1 {
				bin := 64*half + uint(bits.TrailingZeros64(takers))
				s[bin%nBins] = s[(bin+offset)%nBins]
			}
			empty[half] &^= donors
		}
	}
}

// appendIsFilled shifts a bit into a word, which says whether a bin has a span.
func appendIsFilled(word, bin uint64) uint64 {
	_, isFilled := bits.Sub64(bin, noSpan, 0)
	word, _ = bits.Add64(word, word, isFilled)
	return word
}

// key hashes the bins of one band.
func (s *sketch) key(b banding, band int) (key uint64) {
	for _, hash := range s[band*b.rows:][:b.rows] {
		key = bits.RotateLeft64(key, 29) + hash
	}
	return key * 0x9E3779B97F4A7C15
}

// A sketcher is one worker of the scan.
type sketcher struct {
	banding
	spans  spanner
	sketch sketch
	sum    uint64
	keys   []uint64
}

// visit returns the part's keys, band after band.
func (s *sketcher) visit(task *scan.Task) ([]uint64, error) {
	n := int(task.End - task.First)
	s.keys = tensor.Resize(s.keys, n*s.keysEach())
	var empty sketch
	for i := range empty {
		empty[i] = noSpan
	}
	return s.keys, task.Blocks(func(b *dataset.Block) error {
		for sample := range b.Len() {
			if b.Offset == 0 {
				s.sketch, s.sum = empty, 0
			}
			if s.sum += s.sketch.add(s.spans.next(b.Sample(sample), b.Offset == 0, b.Rest == 0)); b.Rest > 0 {
				break
			}
			s.sketch.densify()
			keys := s.keys[int(b.First-task.First)+sample:]
			keys[0] = s.sum
			for band := range s.bands {
				keys[(1+band)*n] = s.sketch.key(s.banding, band)
			}
		}
		return nil
	})
}
