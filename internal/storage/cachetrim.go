package storage

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
)

const entrySuffix = ".laltweb"

var ownFile = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^([0-9a-f]{32}){1,2}\.laltweb(\.\d+\.tmp)?$`) })

// isOwnFile reports whether name is that of an entry or its unfinished copy. Nothing else is ever removed.
func isOwnFile(name string) bool { return ownFile().MatchString(name) }

// abandonedAfter is the age at which an unfinished entry's writer is taken for dead.
const abandonedAfter = time.Hour

// A trimmer keeps a backend within a positive limit.
type trimmer struct {
	backend cacheBackend
	limit   int64

	mu sync.Mutex
	// allowance is how much more may be written before the backend is measured again.
	allowance int64
}

func (t *trimmer) spend(size int64) {
	if t.limit <= 0 {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.allowance -= size; t.allowance < 0 {
		// Other processes write here too, so look again well before the limit.
		t.allowance = min(t.limit-t.trim(), t.limit/10)
	}
}

// trim removes the least recently used entries from a backend that is over its
// limit, and returns the bytes that remain.
func (t *trimmer) trim() (total int64) {
	var entries []entry
	for _, e := range t.backend.inventory() {
		switch {
		case e.isFolder || !isOwnFile(e.name):
		case !strings.HasSuffix(e.name, ".tmp"):
			entries, total = append(entries, e), total+e.listed.size
		case time.Since(e.listed.modified) > abandonedAfter:
			_ = t.backend.remove(e.name)
		}
	}
	if total <= t.limit {
		return total
	}
	slices.SortFunc(entries, func(a, b entry) int { return a.listed.modified.Compare(b.listed.modified) })
	for _, e := range entries {
		if total > t.limit-t.limit/10 && t.backend.remove(e.name) == nil {
			total -= e.listed.size
		}
	}
	return total
}
