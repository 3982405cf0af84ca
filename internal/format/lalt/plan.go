package lalt

import "laltweb/internal/storage"

const (
	// A file is walked in this many stretches, within these sizes. Each costs a guess.
	stretches                       = 32
	smallestStretch, largestStretch = 32 << 20, 256 << 20
	// soughtRecord is the size from which seeking past records beats reading them from a disk.
	soughtRecord = 256 << 10
	// skimmedTurn is how far a worker's chains must get in one turn for skimming to beat reading.
	skimmedTurn = 12 << 10
)

// A plan says how to walk a file.
type plan struct {
	stretches int
	// abreast is how many of them one task skims. If it is 0, each is read.
	abreast int
}

// planFor asks how the file is cached only if it is large.
func planFor(size, samples int64, workers int, caching func() storage.Caching) plan {
	n := int(max(min(size/smallestStretch, stretches), size/largestStretch))
	meanRecord := size / max(samples, 1)
	if n <= 1 || meanRecord > soughtRecord {
		return plan{stretches: 1}
	}
	abreast := min((n+workers-1)/workers, mostAbreast)
	switch cached := caching(); {
	case cached != storage.NotCached && meanRecord > guessableRecord:
		return plan{stretches: 1}
	case cached == storage.InLargePages && int64(abreast)*meanRecord >= skimmedTurn:
		return plan{n, abreast}
	default:
		return plan{stretches: n}
	}
}
