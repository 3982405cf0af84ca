package storage

import (
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/zeebo/xxh3"
)

// Grew reports whether the file has been appended to since it was listed. This
// version can still be read, but it may end in the middle of a record.
func (f *File) Grew() bool {
	local, ok := f.content.(*localFile)
	return ok && local.check() == nil && local.growth.grew.Load()
}

// A growth tells an append, which leaves the listed version readable, from any other change.
//
// Only reading all of the file again could prove that. A change passes for an append if
// the inode is the same, the file is longer than when it was last seen, and
// the start, the middle and the end of the listed version are as they were.
type growth struct {
	listedSize  int64
	fingerprint uint64
	grew        atomic.Bool

	mu   sync.Mutex
	last fileStat
	// rewritten is set for good, once a change was no append.
	rewritten bool
}

func watchGrowth(file *os.File, listed fileStat) *growth {
	g := &growth{listedSize: listed.size, last: listed}
	fingerprint, err := fingerprintOf(file, listed.size)
	g.fingerprint, g.rewritten = fingerprint, err != nil
	return g
}

// verify returns [ErrChanged] unless file is the listed version, with or without more bytes after it.
func (g *growth) verify(file *os.File) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.rewritten {
		return ErrChanged
	}
	now, err := statOf(file)
	if err != nil || now == g.last {
		return err
	}
	// A write sets the times first, and then the size.
	for waited := time.Duration(0); err == nil && now.size == g.last.size && waited < 2*clockTick; waited += time.Millisecond {
		time.Sleep(time.Millisecond)
		now, err = statOf(file)
	}
	if err != nil {
		return err
	}
	if g.rewritten = now.inode != g.last.inode || now.size <= g.last.size; !g.rewritten {
		fingerprint, err := fingerprintOf(file, g.listedSize)
		g.rewritten = err != nil || fingerprint != g.fingerprint
	}
	if g.rewritten {
		return ErrChanged
	}
	g.last = now
	g.grew.Store(true)
	return nil
}

// fingerprintOf hashes the start, the middle and the end of a file's first size bytes.
func fingerprintOf(file *os.File, size int64) (hash uint64, err error) {
	var buffer [1 << 10]byte
	window := buffer[:min(size, int64(len(buffer)))]
	last := size - int64(len(window))
	for _, offset := range []int64{0, last / 2, last} {
		if _, err := file.ReadAt(window, offset); err != nil {
			return 0, err
		}
		hash = xxh3.HashSeed(window, hash)
	}
	return hash, nil
}
