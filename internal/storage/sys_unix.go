//go:build unix

package storage

import (
	"errors"
	"os"
	"runtime"

	"golang.org/x/sys/unix"
)

// openFlags keeps open from hanging if a pipe has taken a file's place.
const openFlags = os.O_RDONLY | unix.O_NONBLOCK

func statOf(file *os.File) (fileStat, error) {
	var info unix.Stat_t
	err := unix.Fstat(int(file.Fd()), &info)
	runtime.KeepAlive(file)
	device := uint64(info.Dev) //nolint:unconvert // Its type differs between systems.
	return fileStat{size: info.Size, modified: info.Mtim.Nano(), changed: info.Ctim.Nano(), device: device, inode: info.Ino}, err
}

// DescriptorLimit returns how many files and sockets the process may have open.
func DescriptorLimit() int {
	var limit unix.Rlimit
	if err := unix.Getrlimit(unix.RLIMIT_NOFILE, &limit); err != nil {
		return ampleDescriptors
	}
	return int(min(limit.Cur, ampleDescriptors))
}

// prefetch starts reading the pages of a mapping that hold ranges.
func prefetch(data []byte, ranges []Range) {
	page := int64(os.Getpagesize())
	for _, r := range ranges {
		_ = unix.Madvise(data[r.Offset/page*page:r.Offset+int64(len(r.Dst))], unix.MADV_WILLNEED)
	}
}

// tryLock reports false if another process has locked the file. Where the filesystem has no locks, nobody has.
func tryLock(file *os.File) bool {
	return !errors.Is(unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB), unix.EWOULDBLOCK)
}

// freeSpace returns the bytes that can still be written in a folder.
func freeSpace(folder string) (int64, error) {
	var system unix.Statfs_t
	err := unix.Statfs(folder, &system)
	return int64(system.Bavail) * int64(system.Bsize), err //nolint:unconvert // Its type differs between systems.
}
