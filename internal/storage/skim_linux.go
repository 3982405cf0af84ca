package storage

import (
	"runtime"

	"golang.org/x/sys/unix"
)

// faultAround is how much the kernel maps at a fault among small pages.
const faultAround = 64 << 10

// caching counts the page faults that it takes to map a few places. Asking with
// mincore would not do: it claims every page of a file that the user cannot write.
func (f *localFile) caching() Caching {
	const places, touches = 5, 16
	var faults int
	for i := range int64(places) {
		// Elevenths miss the round fractions at which a divided pass starts, and leaves small pages.
		offset := f.listed.size / (2*places + 1) * (2*i + 1)
		place := Extent{offset, min(touches*faultAround, f.listed.size-offset)}
		var minor, major int
		_, err := f.skim([]Extent{place}, func(windows [][]byte) { minor, major = faultsToTouch(windows[0]) })
		if err != nil || major > 0 {
			return NotCached
		}
		faults += minor
	}
	switch {
	case faults == 0: // It cannot be mapped, it was already, or this kernel does not count.
		return NotCached
	case faults > places*touches/2:
		return InSmallPages
	default:
		return InLargePages
	}
}

// faultsToTouch counts those that found their page in memory, and those that did not.
func faultsToTouch(window []byte) (minor, major int) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var before, after unix.Rusage
	_ = unix.Getrusage(unix.RUSAGE_THREAD, &before)
	var sum byte
	for at := 0; at < len(window); at += faultAround {
		sum += window[at]
	}
	runtime.KeepAlive(sum)
	_ = unix.Getrusage(unix.RUSAGE_THREAD, &after)
	return int(after.Minflt - before.Minflt), int(after.Majflt - before.Majflt)
}

// release takes an extent of a mapping out of the page tables, along with the
// pages before it that a fault may have mapped too. They stay in the page cache.
func release(data []byte, e Extent) {
	const hugePage = 2 << 20
	_ = unix.Madvise(data[e.Offset&^(hugePage-1):e.Offset+e.Length], unix.MADV_DONTNEED)
}
