package storage_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"

	"laltweb/internal/storage"
	"laltweb/internal/storage/storagetest"
)

func TestCaching(t *testing.T) {
	if os.Getpagesize() != 4096 {
		t.Skip("no page is small here")
	}
	written, err := os.Create(filepath.Join(storagetest.DirOnDisk(t), "a.bin"))
	must(t, err)
	defer written.Close()
	for range 4096 {
		_, err = written.Write(make([]byte, 4096))
		must(t, err)
	}

	file, _ := storagetest.Locate(t, written.Name())
	if got := file.Caching(); got != storage.InSmallPages {
		t.Errorf("written a page at a time: got %d", got)
	}
	must(t, errors.Join(written.Sync(), unix.Fadvise(int(written.Fd()), 0, 0, unix.FADV_DONTNEED)))
	if got := file.Caching(); got != storage.NotCached {
		t.Errorf("evicted: got %d", got)
	}
	if must(t, written.Truncate(0)); file.Caching() != storage.NotCached {
		t.Error("a file cut to nothing is cached")
	}
}
