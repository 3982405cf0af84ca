package storage

import (
	"os"

	"golang.org/x/sys/windows"
)

const openFlags = os.O_RDONLY

func statOf(file *os.File) (fileStat, error) {
	info, err := file.Stat()
	if err != nil {
		return fileStat{}, err
	}
	modified := info.ModTime().UnixNano()
	return fileStat{size: info.Size(), modified: modified, changed: modified}, nil
}

// prefetch leaves reading ahead to Windows.
func prefetch([]byte, []Range) {}

// DescriptorLimit returns how many files and sockets the process may have open.
func DescriptorLimit() int { return ampleDescriptors }

// tryLock has nothing to do, as Windows has no switchovers.
func tryLock(*os.File) bool { return true }

// freeSpace returns the bytes that can still be written in a folder.
func freeSpace(folder string) (int64, error) {
	var free uint64
	name, err := windows.UTF16PtrFromString(folder)
	if err == nil {
		err = windows.GetDiskFreeSpaceEx(name, &free, nil, nil)
	}
	return int64(free), err
}
