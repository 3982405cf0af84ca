package storage

import (
	"slices"
	"sync"
)

// maxOpenFiles bounds the open data files even where descriptors are plenty, as each may be mapped.
const maxOpenFiles = 512

// handlePool bounds the open files and mappings. It evicts by the clock
// algorithm, so reading an open file takes no shared lock.
type handlePool struct {
	limit int

	mu   sync.Mutex
	open []*localFile
	hand int
	// latest has the file last opened at each path, while it is open.
	latest map[string]*localFile
}

func newHandlePool() *handlePool {
	return &handlePool{limit: descriptorShare(maxOpenFiles), latest: map[string]*localFile{}}
}

// find returns the open file if it is that version, so that a new snapshot
// shares its mapping. Another version is closed, as few will read it any more.
func (p *handlePool) find(path string, listed version) *localFile {
	p.mu.Lock()
	defer p.mu.Unlock()
	if f := p.latest[path]; f == nil || f.listed.equal(listed) {
		return f
	}
	p.open = slices.DeleteFunc(p.open, func(f *localFile) bool { return f.path == path && p.close(f) })
	return nil
}

// add makes room for a file that has just been opened. While all the others are being read, it exceeds the limit.
func (p *handlePool) add(f *localFile) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.latest[f.path] = f
	for tries := 2 * len(p.open); len(p.open) >= p.limit && tries > 0; tries-- {
		p.hand = (p.hand + 1) % len(p.open)
		if !p.evict(p.open[p.hand]) {
			continue
		}
		if len(p.open) == p.limit {
			p.open[p.hand] = f
			return
		}
		p.open = slices.Delete(p.open, p.hand, p.hand+1)
	}
	p.open = append(p.open, f)
}

func (p *handlePool) closeIdle() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.open = slices.DeleteFunc(p.open, p.evict)
}

// closeAll closes every file that is not being read.
func (p *handlePool) closeAll() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.open = slices.DeleteFunc(p.open, p.close)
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
