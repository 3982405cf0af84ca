package storage

import "time"

// coarseClockTick is that of filesystems that keep whole seconds, such as Lustre and FAT.
const coarseClockTick = 2 * time.Second

// writebackTime is longer than the kernel leaves a page dirty.
const writebackTime = time.Minute

// FlushWriters makes sure that whatever is written to the file from now on changes
// its version. Call it before reading what is to be remembered or cached. It
// may take a while, but only if the file has just been written.
func (f *File) FlushWriters() {
	if local, ok := f.content.(*localFile); ok {
		local.flushWriters()
	}
}

func (f *localFile) flushWriters() {
	h, err := f.acquire()
	if err != nil {
		return
	}
	defer f.mu.RUnlock()
	age := h.opened.age()
	if age < 0 || age > writebackTime {
		return
	}
	if h.opened.changed%int64(time.Second) == 0 {
		time.Sleep(coarseClockTick - age)
	}
	syncIfOpenForWriting(h.file)
}
