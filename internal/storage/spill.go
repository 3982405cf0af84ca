package storage

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	"github.com/dustin/go-humanize"
	"github.com/edsrzf/mmap-go"
)

// Spill returns zeroed memory that is mapped from a nameless file, so that the
// kernel can page it out. The file is in folder, or failing that in the system's
// temporary folder. It fails unless spare bytes of the disk stay free. The memory must not be used after free.
func Spill(folder string, size, spare int64) (memory []byte, free func(), err error) {
	_ = os.MkdirAll(folder, 0o700) // CreateTemp reports what matters.
	file, err := os.CreateTemp(folder, "laltweb-scratch.*.tmp")
	if err != nil {
		file, err = os.CreateTemp("", "laltweb-scratch.*.tmp")
	}
	var mapping mmap.MMap
	if err == nil {
		_ = os.Remove(file.Name()) // Windows refuses while it is open, so free tries again.
		free = func() {
			_ = mapping.Unmap()
			_ = file.Close()
			_ = os.Remove(file.Name())
		}
		if room, unknown := freeSpace(filepath.Dir(file.Name())); unknown == nil && spare > 0 && room < size+spare {
			err = syscall.ENOSPC
		} else if mapping, err = mapZeros(file, size); err == nil {
			return mapping, free, nil
		}
		free()
	}
	if fault, ok := errors.AsType[*os.PathError](err); ok {
		err = fault.Err // Clients are not told the server's paths.
	}
	return nil, nil, fmt.Errorf("the work needs %s of scratch space: %w; raise --memory, or give a --cache-dir with room", humanize.Bytes(uint64(size)), err)
}

// mapZeros writes the zeros out, so that a full disk is an error now and not a fault in the mapping later.
func mapZeros(file *os.File, size int64) (mmap.MMap, error) {
	zeros := make([]byte, 1<<20)
	for left := max(size, 1); left > 0; left -= int64(len(zeros)) {
		if _, err := file.Write(zeros[:min(left, int64(len(zeros)))]); err != nil {
			return nil, err
		}
	}
	return mmap.Map(file, mmap.RDWR, 0)
}
