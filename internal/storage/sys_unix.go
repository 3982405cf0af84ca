//go:build unix

package storage

import (
	"os"
	"runtime"

	"golang.org/x/sys/unix"
)

// openFlags keeps open from hanging if a pipe has taken a file's place.
const openFlags = os.O_RDONLY | unix.O_NONBLOCK

func stampOf(file *os.File) (stamp, error) {
	var info unix.Stat_t
	err := unix.Fstat(int(file.Fd()), &info)
	runtime.KeepAlive(file)
	return stamp{size: info.Size, modified: info.Mtim.Nano(), changed: info.Ctim.Nano(), inode: info.Ino}, err
}

// prefetch starts reading the pages of a mapping that hold ranges.
func prefetch(data []byte, ranges []Range) {
	page := int64(os.Getpagesize())
	for _, r := range ranges {
		_ = unix.Madvise(data[r.Offset/page*page:r.Offset+int64(len(r.Dst))], unix.MADV_WILLNEED)
	}
}
