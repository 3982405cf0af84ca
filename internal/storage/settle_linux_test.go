package storage_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/edsrzf/mmap-go"
	"golang.org/x/sys/unix"

	"laltweb/internal/storage"
	"laltweb/internal/storage/storagetest"
)

func folderOnDisk(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	var system unix.Statfs_t
	if must(t, unix.Statfs(dir, &system)); system.Type != unix.EXT4_SUPER_MAGIC && system.Type != unix.XFS_SUPER_MAGIC {
		t.Skip("the temporary folder is not on a disk's own filesystem")
	}
	return dir
}

func TestWriteThroughADirtyMappingIsNoticedOnceSettled(t *testing.T) {
	dir := folderOnDisk(t)
	storagetest.Write(t, dir, map[string][]byte{"a.bin": make([]byte, 100)})
	writer, err := os.OpenFile(filepath.Join(dir, "a.bin"), os.O_RDWR, 0)
	must(t, err)
	defer writer.Close()
	mapped, err := mmap.Map(writer, mmap.RDWR, 0)
	must(t, err)
	mapped[0] = 1

	file, _ := storagetest.Locate(t, writer.Name())
	file.Settle()
	must(t, file.Check())
	mapped[1] = 2
	if must(t, mapped.Unmap()); !errors.Is(file.Check(), storage.ErrChanged) {
		t.Error("the second write goes unnoticed")
	}
}
