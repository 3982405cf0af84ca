package lalt

import "laltweb/internal/storage"

const (
	// A file is cut into so many stretches, as far as their sizes allow. Each costs a guess at its first record.
	stretches                       = 32
	smallestStretch, largestStretch = 32 << 20, 256 << 20
	// minSeekRecord is the size from which seeking past records beats reading them from a disk.
	minSeekRecord = 256 << 10
	// minInterleavedTurn is how far a worker's chains must get in one turn for an interleaved walk to beat reading.
	minInterleavedTurn = 12 << 10
)

// A plan says how to walk a file.
type plan struct {
	stretches int
	// chainsPerTask is how many stretches one task walks in turns, through the mapping. If it is 0, each is read.
	chainsPerTask int
}

// planFor chooses how to walk a file. It asks how the file is cached only if it is large.
func planFor(size, samples int64, workers int, caching func() storage.Caching) plan {
	n := int(max(min(size/smallestStretch, stretches), size/largestStretch))
	meanRecord := size / max(samples, 1)
	if n <= 1 || meanRecord > minSeekRecord {
		return plan{stretches: 1}
	}
	chainsPerTask := min((n+workers-1)/workers, maxChains)
	switch cached := caching(); {
	case cached != storage.NotCached && meanRecord > maxGuessableRecord:
		return plan{stretches: 1}
	case cached == storage.InLargePages && int64(chainsPerTask)*meanRecord >= minInterleavedTurn:
		return plan{n, chainsPerTask}
	default:
		return plan{stretches: n}
	}
}
