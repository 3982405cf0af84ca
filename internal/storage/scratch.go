package storage

import (
	"os"
	"slices"
	"sync"

	"github.com/zeebo/xxh3"
)

const (
	// blockSize is the unit in which unpacked bytes are kept.
	blockSize = 256 << 10
	// memorySlots keep small files off the disk, and are all there is where no disk can be written.
	memorySlots = 64
	// maxScratch bounds the scratch file.
	maxScratch = 16 << 30
)

// A blockKey names a block of one version of one file.
type blockKey struct {
	file   xxh3.Uint128
	number int64
}

// A slot holds one block.
type slot struct {
	key    blockKey
	length int
	// end is set in a file's last block: io.EOF, or why nothing more can be unpacked.
	end error
	// data is the block, in the first memorySlots. The others' are in the file.
	data []byte
}

// A scratch is a FIFO cache of unpacked blocks, in a file that has no name, so
// that it goes with the process. The page cache keeps its busy blocks in memory.
type scratch struct {
	mu sync.RWMutex
	// folder is where to make the file, or empty for the system's temporary folder.
	folder   string
	capacity int
	file     *os.File
	slots    []slot
	byKey    map[blockKey]int
	next     int
}

func newScratch() *scratch {
	return &scratch{capacity: maxScratch / blockSize, byKey: map[blockKey]int{}}
}

// place puts the file in a folder, within limit bytes if that is positive. It must come before any use.
func (s *scratch) place(folder string, limit int64) {
	if s.folder = folder; limit > 0 {
		s.capacity = memorySlots + int(min(limit, maxScratch)/blockSize)
	}
}

// read copies from a block at offset, if the block is there. When that does not fill dst, end is the slot's.
func (s *scratch) read(key blockKey, dst []byte, offset int) (n int, found bool, end error) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	i, found := s.byKey[key]
	if !found {
		return 0, false, nil
	}
	held := &s.slots[i]
	if n = max(min(len(dst), held.length-offset), 0); n == 0 {
		return 0, true, held.end
	}
	if i < memorySlots {
		return copy(dst, held.data[offset:]), true, held.end
	}
	_, err := s.file.ReadAt(dst[:n], int64(i-memorySlots)*blockSize+int64(offset))
	return n, err == nil, held.end
}

// write keeps a block in place of the oldest.
func (s *scratch) write(key blockKey, data []byte, end error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, found := s.byKey[key]; found {
		return
	}
	if s.next >= s.capacity {
		s.next = 0
	}
	if s.next >= memorySlots && s.writeFile(s.next-memorySlots, data) != nil {
		s.shrink(max(memorySlots, s.next/2)) // The disk is full or read-only. Leave room for others.
	}
	if s.next == len(s.slots) {
		s.slots = append(s.slots, slot{})
	}
	reused := &s.slots[s.next]
	delete(s.byKey, reused.key)
	*reused = slot{key: key, length: len(data), end: end, data: reused.data}
	if s.next < memorySlots {
		reused.data = append(reused.data[:0], data...)
	}
	s.byKey[key] = s.next
	s.next++
}

func (s *scratch) writeFile(place int, data []byte) (err error) {
	if s.file == nil {
		const pattern = "laltweb-scratch.*.tmp"
		_ = os.MkdirAll(s.folder, 0o700) // CreateTemp reports what matters.
		if s.file, err = os.CreateTemp(s.folder, pattern); err != nil {
			s.file, err = os.CreateTemp("", pattern) // A shared cache may be read-only.
		}
		if err != nil {
			return err
		}
		_ = os.Remove(s.file.Name()) // Windows refuses while it is open, so close tries again.
	}
	_, err = s.file.WriteAt(data, int64(place)*blockSize)
	return err
}

// shrink drops all but the first slots, and starts again at the first.
func (s *scratch) shrink(capacity int) {
	kept := min(capacity, len(s.slots))
	for _, dropped := range s.slots[kept:] {
		delete(s.byKey, dropped.key)
	}
	s.slots, s.capacity, s.next = slices.Delete(s.slots, kept, len(s.slots)), capacity, 0
	if s.file != nil {
		_ = s.file.Truncate(int64(capacity-memorySlots) * blockSize)
	}
}

// close gives the file's space back.
func (s *scratch) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.file != nil {
		s.shrink(memorySlots)
		_ = s.file.Close()
		_ = os.Remove(s.file.Name())
		s.file = nil
	}
}
