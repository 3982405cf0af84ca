package similar

import (
	"math"
	"math/bits"

	"laltweb/internal/dataset"
	"laltweb/internal/scan"
	"laltweb/internal/tensor"
	"laltweb/internal/tensor/kernel"
)

const (
	binBits = 7
	nBins   = 1 << binBits
	noSpan  = math.MaxUint32

	// missRate is the chance that a banding may give a pair 0.1 above the threshold to share no key.
	missRate = 0.002
	maxRows  = 8

	// goldenRatio, in 64 bits, spreads a factor over the high bits of the product.
	goldenRatio = 0x9E3779B97F4A7C15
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
// Its hashes only propose pairs, so 32 bits are enough, and vectors can make them.
type sketch [nBins]uint32

// keep puts each hash in its bin if it is the least there. It is unrolled by hand, as it is most of the work of a scan.
func (s *sketch) keep(hashes []uint32) {
	keep := func(hash uint32) {
		bin := &s[hash>>(32-binBits)]
		*bin = min(*bin, hash)
	}
	for ; len(hashes) >= 8; hashes = hashes[8:] {
		keep(hashes[0])
		keep(hashes[1])
		keep(hashes[2])
		keep(hashes[3])
		keep(hashes[4])
		keep(hashes[5])
		keep(hashes[6])
		keep(hashes[7])
	}
	for _, hash := range hashes {
		keep(hash)
	}
}

// densify fills each empty bin from the first filled one in a fixed, scattered
// order of its own. Two sketches then agree on any bin with the chance of their similarity.
func (s *sketch) densify() {
	var empty [2]uint64
	kernel.MarkRuns(empty[:], tensor.Cast[int32](tensor.Bytes(s[:])), []int32{-1}) // -1 has the bits of noSpan.
	filled := [2]uint64{^empty[0], ^empty[1]}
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

// key hashes the bins of one band.
func (s *sketch) key(b banding, band int) (key uint64) {
	for _, hash := range s[band*b.rows:][:b.rows] {
		key = bits.RotateLeft64(key, 29) + uint64(hash)
	}
	return key * goldenRatio
}

// A sketcher is one worker of the scan.
type sketcher struct {
	banding
	spans  spanner
	sketch sketch
	// checksum covers all of the document's spans.
	checksum uint64
	hashes   [1024]uint32
	keys     []uint64
}

// add adds the spans of some ids to the document.
func (s *sketcher) add(ids []int32) {
	for len(ids) >= spanTokens {
		hashes := s.hashes[:min(len(ids)-(spanTokens-1), len(s.hashes))]
		s.checksum += kernel.HashShingles(hashes, ids)
		s.sketch.keep(hashes)
		ids = ids[len(hashes):]
	}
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
				s.sketch, s.checksum = empty, 0
			}
			if s.add(s.spans.next(b.Sample(sample), b.Offset == 0, b.Rest == 0)); b.Rest > 0 {
				break
			}
			s.sketch.densify()
			keys := s.keys[int(b.First-task.First)+sample:]
			keys[0] = s.checksum * goldenRatio
			for band := range s.bands {
				keys[(1+band)*n] = s.sketch.key(s.banding, band)
			}
		}
		return nil
	})
}
