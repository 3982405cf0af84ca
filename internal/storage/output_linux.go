package storage

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// createUnnamed returns a file that the kernel deletes unless it is linked.
func createUnnamed(folder string) (draft, error) {
	file, err := os.OpenFile(folder, os.O_WRONLY|unix.O_TMPFILE, 0o666)
	if err != nil {
		return draft{}, err
	}
	// Without privileges, /proc is the only way to name it.
	self := fmt.Sprint("/proc/self/fd/", file.Fd())
	if _, err := os.Stat(self); err != nil {
		file.Close()
		return draft{}, err
	}
	return draft{file, func(name string) error {
		return unix.Linkat(unix.AT_FDCWD, self, unix.AT_FDCWD, name, unix.AT_SYMLINK_FOLLOW)
	}}, nil
}
