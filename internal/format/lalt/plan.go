package lalt

import "laltweb/internal/storage"

const (
	// A file is walked in this many stretches, within these sizes. Each costs a guess.
	stretches                       = 32
	smallestStretch, largestStretch = 32 << 20, 256 << 20
	// Records of these sizes are quicker to jump over than to copy, in memory and on a disk.
	skimmedRecord, soughtRecord = 768, 256 << 10
	// fewestAbreast is how many chains a worker must follow for skimming to beat reading.
	fewestAbreast = 8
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
	switch cached := caching(); {
	case cached != storage.NotCached && meanRecord > guessableRecord:
		return plan{stretches: 1}
	case cached == storage.InLargePages && meanRecord >= skimmedRecord && n >= fewestAbreast*workers:
		return plan{n, min((n+workers-1)/workers, mostAbreast)}
	default:
		return plan{stretches: n}
	}
}
