package storage

import (
	"fmt"
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// createUnnamed returns a file that the kernel deletes unless it is linked.
func createUnnamed(folder string) (*draft, error) {
	file, err := os.OpenFile(folder, os.O_WRONLY|unix.O_TMPFILE, 0o666)
	if err != nil {
		return nil, err
	}
	// Without privileges, /proc is the only way to name it.
	self := procPath(file)
	if _, err := os.Stat(self); err != nil {
		file.Close()
		return nil, err
	}
	return &draft{file: file, linkUnnamed: func(name string) error {
		return unix.Linkat(unix.AT_FDCWD, self, unix.AT_FDCWD, name, unix.AT_SYMLINK_FOLLOW)
	}}, nil
}

// startWriteback asks the disk to take a range, and does not wait. The final sync reports any failure.
func startWriteback(file *os.File, offset, length int64) {
	_ = unix.SyncFileRange(int(file.Fd()), offset, length, unix.SYNC_FILE_RANGE_WRITE)
}

func procPath(file *os.File) string { return fmt.Sprint("/proc/self/fd/", file.Fd()) }

// startDirect has writes bypass the page cache, and reports whether they will. Over a network, the cache hides the latency.
func startDirect(file *os.File) bool {
	if filesystemKindOf(procPath(file)) != onDisk {
		return false
	}
	_, err := unix.FcntlInt(file.Fd(), unix.F_SETFL, unix.O_DIRECT)
	return err == nil
}

func stopDirect(file *os.File) error {
	_, err := unix.FcntlInt(file.Fd(), unix.F_SETFL, 0)
	return err
}

// allocateBlocks returns the two blocks of a [blockWriter], in huge pages if the kernel has any. A block in
// small pages is scattered over a thousand places, and so reaches the disk as many requests instead of one.
func allocateBlocks() (blocks []byte, free func()) {
	const size, hugePage = 2 * outputBlockSize, 2 << 20
	mapping, err := unix.Mmap(-1, 0, size+hugePage, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS)
	if err != nil {
		return make([]byte, size), func() {}
	}
	_ = unix.Madvise(mapping, unix.MADV_HUGEPAGE)
	return mapping[-uintptr(unsafe.Pointer(&mapping[0]))%hugePage:][:size], func() { _ = unix.Munmap(mapping) }
}

// exchange swaps two paths in one step.
func exchange(a, b string) error {
	return unix.Renameat2(unix.AT_FDCWD, a, unix.AT_FDCWD, b, unix.RENAME_EXCHANGE)
}
