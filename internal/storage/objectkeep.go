package storage

import (
	"sync"
	"sync/atomic"

	"github.com/zeebo/xxh3"
)

// KeepFetched has what is read from an object kept in the scratch file until stop is called, so
// that a scan need not fetch again what indexing did. It does nothing unless [Store.KeepFetched] is set.
func (f *File) KeepFetched() (stop func()) {
	o, remote := f.content.(*object)
	if store := f.folder.snapshot.store; !remote || !store.KeepFetched {
		return func() {}
	}
	o.kept.CompareAndSwap(nil, &keptBlocks{store: f.folder.snapshot.store, id: xxh3.HashString128(o.path + o.etag), claims: map[int64]chan struct{}{}})
	kept := o.kept.Load()
	kept.keepers.Add(1)
	return func() { kept.keepers.Add(-1) }
}

// keptBlocks are those of an object that are in the scratch file. Block 0 starts after the object's head.
type keptBlocks struct {
	store   *Store
	id      xxh3.Uint128
	keepers atomic.Int32

	mu sync.Mutex
	// claims has a channel for each block that a reader has set out to fetch. It is closed when that is over.
	claims map[int64]chan struct{}
}

// serve fills what it can of the ranges, and returns the parts that are left to fetch.
func (k *keptBlocks) serve(o *object, ranges []Range) (left []Range, err error) {
	var parts []Range
	for _, r := range ranges {
		if inHead := min(headSize-r.Offset, int64(len(r.Dst))); inHead > 0 {
			if err := o.read(r.Dst[:inHead], r.Offset); err != nil {
				return nil, err
			}
			r = Range{headSize, r.Dst[inHead:]}
		}
		for len(r.Dst) > 0 {
			n := min(blockSize-(r.Offset-headSize)%blockSize, int64(len(r.Dst)))
			parts, r = append(parts, Range{r.Offset, r.Dst[:n]}), Range{r.Offset + n, r.Dst[n:]}
		}
	}
	if k.keepers.Load() > 0 {
		if err := k.fetchBlocks(o, parts); err != nil {
			return nil, err
		}
	}
	for _, part := range parts {
		at := part.Offset - headSize
		if _, found, _ := k.store.unpacking.scratch.read(blockKey{k.id, at / blockSize}, part.Dst, int(at%blockSize)); !found {
			left = append(left, part)
		}
	}
	return left, nil
}

// fetchBlocks keeps the blocks that hold the parts. Where another reader is fetching one, it waits.
func (k *keptBlocks) fetchBlocks(o *object, parts []Range) error {
	done := make(chan struct{})
	blocks, others := k.claim(o, parts, done)
	err := o.fetchAll(blocks)
	for i := 0; i < len(blocks) && err == nil; i++ {
		k.store.unpacking.scratch.write(blockKey{k.id, (blocks[i].Offset - headSize) / blockSize}, blocks[i].Dst, nil)
	}
	close(done)
	for _, other := range others {
		<-other
	}
	return err
}

// claim stops at the scratch file's size. Later blocks would push out the first ones, which the scan wants first.
func (k *keptBlocks) claim(o *object, parts []Range, done chan struct{}) (blocks []Range, others []chan struct{}) {
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, part := range parts {
		number := (part.Offset - headSize) / blockSize
		if other, claimed := k.claims[number]; claimed {
			others = append(others, other)
		} else if k.store.unpacking.scratch.hasRoomFor(k.store.keptBlocks.Add(1)) {
			start := headSize + number*blockSize
			k.claims[number], blocks = done, append(blocks, Range{start, make([]byte, min(blockSize, o.size-start))})
		}
	}
	return blocks, others
}

func (s *scratch) hasRoomFor(blocks int64) bool {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return blocks <= int64(s.capacity)
}
