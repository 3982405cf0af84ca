package storage

import "os"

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
