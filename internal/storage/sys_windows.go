package storage

import "os"

const openFlags = os.O_RDONLY

func stampOf(file *os.File) (stamp, error) {
	info, err := file.Stat()
	if err != nil {
		return stamp{}, err
	}
	modified := info.ModTime().UnixNano()
	return stamp{size: info.Size(), modified: modified, changed: modified}, nil
}

// prefetch leaves reading ahead to Windows.
func prefetch([]byte, []Range) {}
