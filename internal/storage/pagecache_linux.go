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
	const places, touchesEach = 5, 16
	var minor, major int
	for i := range int64(places) {
		// A scan in parts starts at halves or quarters of the file, and leaves small pages there. Odd elevenths avoid those.
		offset := f.listed.size / (2*places + 1) * (2*i + 1)
		place := Extent{offset, min(touchesEach*faultAround, f.listed.size-offset)}
		_, err := f.viewOnce([]Extent{place}, func(windows [][]byte) {
			moreMinor, moreMajor := faultsToTouch(windows[0])
			minor, major = minor+moreMinor, major+moreMajor
		})
		if err != nil || major > 0 {
			return NotCached
		}
	}
	return cachingOf(minor, places*touchesEach)
}

// cachingOf judges by the faults that some touches caused. With small pages, each touch causes one.
func cachingOf(faults, touches int) Caching {
	switch {
	case faults == 0: // The file cannot be mapped, or is mapped already, or this kernel does not count faults.
		return NotCached
	case faults > touches/2:
		return InSmallPages
	default:
		return InLargePages
	}
}

// faultsToTouch reads through window, and counts the page faults. A minor fault found its page in memory.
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
