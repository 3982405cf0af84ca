package storage

import (
	"slices"
	"sync"
)

// maxOpenFiles leaves half of the usual limit of 1,024 for clients and the cache.
const maxOpenFiles = 512

// handlePool bounds the open files and mappings. It evicts by the clock
// algorithm, so reading an open file takes no shared lock.
type handlePool struct {
	mu   sync.Mutex
	open []*localFile
	hand int
}

func (p *handlePool) add(f *localFile) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.open) >= maxOpenFiles {
		for range 2 * len(p.open) {
			p.hand = (p.hand + 1) % len(p.open)
			if evict(p.open[p.hand]) {
				p.open[p.hand] = f
				return
			}
		}
	}
	p.open = append(p.open, f)
}

func (p *handlePool) closeIdle() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.open = slices.DeleteFunc(p.open, evict)
}

// evict closes f unless it was used since the last attempt.
func evict(f *localFile) bool { return !f.used.Swap(false) && f.tryClose() }
