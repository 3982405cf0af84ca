package storage_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"

	"laltweb/internal/storage/storagetest"
)

func TestOnlyACachedFileIsInMemory(t *testing.T) {
	written, err := os.Create(filepath.Join(folderOnDisk(t), "a.bin"))
	must(t, err)
	defer written.Close()
	_, err = written.Write(make([]byte, 32<<20))
	must(t, err)
	if _, err := unix.Preadv2(int(written.Fd()), [][]byte{{0}}, 0, unix.RWF_NOWAIT); err != nil {
		t.Skip("this kernel cannot read without waiting: ", err)
	}

	file, _ := storagetest.Locate(t, written.Name())
	if !file.InMemory() {
		t.Error("a file just written is not in memory")
	}
	must(t, errors.Join(written.Sync(), unix.Fadvise(int(written.Fd()), 0, 0, unix.FADV_DONTNEED)))
	if file.InMemory() {
		t.Error("an evicted file is in memory")
	}
}
