package storage

import "testing"

func TestCachingGoesByFaultsForEachTouch(t *testing.T) {
	for faults, want := range map[int]Caching{0: NotCached, 3: InLargePages, 100: InSmallPages} {
		if got := cachingOf(faults, 100); got != want {
			t.Errorf("%d faults in 100 touches: got %d, want %d", faults, got, want)
		}
	}
}
