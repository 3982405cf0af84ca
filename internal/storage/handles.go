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
	// latest has the file last opened at each path, while it is open.
	latest map[string]*localFile
}

// fileAt returns the open file if it is that version, so that a new snapshot
// shares its mapping. Another version is closed, as nobody can use it any more.
func (p *handlePool) fileAt(path string, listed version) *localFile {
	p.mu.Lock()
	defer p.mu.Unlock()
	if f := p.latest[path]; f != nil && f.listed.equal(listed) {
		return f
	} else if f != nil {
		p.open = slices.DeleteFunc(p.open, func(f *localFile) bool { return f.path == path && p.close(f) })
	}
	return &localFile{pool: p, path: path, listed: listed}
}

func (p *handlePool) add(f *localFile) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.latest == nil {
		p.latest = map[string]*localFile{}
	}
	p.latest[f.path] = f
	if len(p.open) >= maxOpenFiles {
		for range 2 * len(p.open) {
			p.hand = (p.hand + 1) % len(p.open)
			if p.evict(p.open[p.hand]) {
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
	p.open = slices.DeleteFunc(p.open, p.evict)
}

// evict closes f unless it was used since the last attempt.
func (p *handlePool) evict(f *localFile) bool { return !f.used.Swap(false) && p.close(f) }

func (p *handlePool) close(f *localFile) bool {
	closed := f.tryClose()
	if closed && p.latest[f.path] == f {
		delete(p.latest, f.path)
	}
	return closed
}
