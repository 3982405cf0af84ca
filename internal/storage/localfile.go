package storage

import (
	"errors"
	"io"
	"io/fs"
	"math"
	"os"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/edsrzf/mmap-go"
)

// clockTick bounds the granularity of file times. A second write within one
// tick leaves them as they were, so a file is first read only once it is older.
const clockTick = 10 * time.Millisecond

// slowCopy is longer than a copy from the page cache and shorter than a disk read.
const slowCopy = 40 * time.Microsecond

// readsBeforeMapping positioned reads cost less than mapping a file and unmapping it.
// Among thousands of shards, a file is often closed again before it has served more.
const readsBeforeMapping = 16

// localFile opens on demand and is closed by its pool.
type localFile struct {
	volume *localVolume
	path   string
	// first is the stat from which listed was made.
	first  fileStat
	listed version
	growth *growth
	used   atomic.Bool

	mu     sync.RWMutex // Readers share it; opening and closing exclude them.
	handle *handle
}

type handle struct {
	file *os.File
	// opened is the file's stat at the time of opening.
	opened fileStat
	growth *growth
	// mapping returns nil where the file cannot be mapped.
	mapping func() mmap.MMap
	mapped  mmap.MMap
	// lookUps counts the ranges that were gathered, until it passes readsBeforeMapping.
	lookUps atomic.Int64
}

// acquire returns the open handle. The caller must then release f.mu for reading.
func (f *localFile) acquire() (*handle, error) {
	for {
		f.mu.RLock()
		if f.handle != nil {
			if !f.used.Load() {
				f.used.Store(true)
			}
			return f.handle, nil
		}
		f.mu.RUnlock()
		if err := f.reopen(); err != nil {
			return nil, err
		}
	}
}

func (f *localFile) reopen() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.handle != nil {
		return nil
	}
	file, err := f.volume.handles.openFile(f.path)
	if err != nil {
		return changedIfGone(err)
	}
	opened, err := statOf(file)
	if err == nil && !opened.version(f.volume.fileID(f.path, opened)).equal(f.listed) {
		err = f.growth.verify(file)
	}
	if err != nil {
		_ = file.Close()
		return changedIfGone(err)
	}
	if age := opened.age(); age >= 0 {
		time.Sleep(clockTick - age)
	}
	f.adopt(file, opened)
	return nil
}

// keepOrClose takes the descriptor through which the file was first seen. It
// is kept for the read that usually follows, unless that has to wait for a clock tick.
func (f *localFile) keepOrClose(file *os.File) {
	if f.first.age() < clockTick {
		_ = file.Close()
		return
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.adopt(file, f.first)
}

// adopt makes an open file the handle. The caller holds f.mu.
func (f *localFile) adopt(file *os.File, opened fileStat) {
	h := &handle{file: file, opened: opened, growth: f.growth}
	h.mapping = sync.OnceValue(func() mmap.MMap {
		if f.listed.size <= math.MaxInt {
			h.mapped, _ = mmap.MapRegion(file, int(f.listed.size), mmap.RDONLY, 0, 0)
		}
		return h.mapped
	})
	f.handle = h
	f.used.Store(true)
	f.volume.handles.add(f)
}

// tryClose closes the file unless it is being read.
func (f *localFile) tryClose() bool {
	if !f.mu.TryLock() {
		return false
	}
	defer f.mu.Unlock()
	if f.handle.mapped != nil {
		_ = f.handle.mapped.Unmap()
	}
	_ = f.handle.file.Close()
	f.handle = nil
	return true
}

func (f *localFile) check() error {
	h, err := f.acquire()
	if err != nil {
		return err
	}
	defer f.mu.RUnlock()
	return h.check()
}

func (f *localFile) read(dst []byte, offset int64) error {
	h, err := f.acquire()
	if err != nil {
		return err
	}
	defer f.mu.RUnlock()
	return h.read(dst, offset)
}

func (f *localFile) gather(ranges []Range) (err error) {
	h, err := f.acquire()
	if err != nil {
		return err
	}
	defer f.mu.RUnlock()
	data := h.mappingFor(len(ranges))
	if data == nil {
		for _, r := range ranges {
			if err := h.read(r.Dst, r.Offset); err != nil {
				return err
			}
		}
		return nil
	}
	defer h.recoverFault(debug.SetPanicOnFault(true), &err)
	copyRanges(data, ranges)
	return nil
}

// mappingFor returns the mapping through which to gather so many more ranges, or nil to read them.
func (h *handle) mappingFor(ranges int) mmap.MMap {
	if h.lookUps.Load() <= readsBeforeMapping && h.lookUps.Add(int64(ranges)) <= readsBeforeMapping {
		return nil
	}
	return h.mapping()
}

// copyRanges times its first copies. If they went to the disk, so will the
// rest, and asking for all of those at once lets the disk overlap them.
func copyRanges(data []byte, ranges []Range) {
	const trial = 2
	if len(ranges) > 2*trial {
		began := time.Now()
		copyRanges(data, ranges[:trial])
		if ranges = ranges[trial:]; time.Since(began) > slowCopy {
			prefetch(data, ranges)
		}
		// Even from memory, each range's first byte is slow to come. These loads overlap.
		for _, r := range ranges {
			if len(r.Dst) > 0 {
				r.Dst[0] = data[r.Offset]
			}
		}
	}
	for _, r := range ranges {
		copy(r.Dst, data[r.Offset:])
	}
}

func (f *localFile) view(offset, length int64, use func([]byte)) error {
	mapped, err := f.withMapping(func(data []byte) { use(data[offset : offset+length : offset+length]) })
	if mapped || err != nil {
		return err
	}
	return viewCopy(f.read, offset, length, use)
}

// withMapping calls use with the whole mapping, unless the file cannot be mapped.
func (f *localFile) withMapping(use func([]byte)) (mapped bool, err error) {
	h, err := f.acquire()
	if err != nil {
		return false, err
	}
	defer f.mu.RUnlock()
	data := h.mapping()
	if data == nil {
		return false, nil
	}
	defer h.recoverFault(debug.SetPanicOnFault(true), &err)
	use(data)
	return true, nil
}

func (h *handle) check() error {
	now, err := statOf(h.file)
	if err == nil && now != h.opened {
		err = h.growth.verify(h.file)
	}
	return changedIfGone(err)
}

// changedIfGone turns the errors of a removed file into [ErrChanged]. NFS reports one as a stale handle.
func changedIfGone(err error) error {
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ESTALE) {
		return ErrChanged
	}
	return err
}

func (h *handle) read(dst []byte, offset int64) error {
	_, err := h.file.ReadAt(dst, offset)
	if err != nil && (errors.Is(err, io.EOF) || errors.Is(h.check(), ErrChanged)) {
		return ErrChanged
	}
	return err
}

// recoverFault turns a fault in the mapping, as when the file has shrunk, into
// an error. It must be deferred with the setting that SetPanicOnFault returned.
func (h *handle) recoverFault(previous bool, err *error) {
	debug.SetPanicOnFault(previous)
	cause := recover()
	if cause == nil {
		return
	}
	// Bytes that changed under a reader can make it panic in other ways too.
	if *err = h.check(); *err != nil {
		return
	}
	if _, isFault := cause.(interface{ Addr() uintptr }); !isFault {
		panic(cause)
	}
	*err = syscall.EIO
}
