package storagetest

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/edsrzf/mmap-go"
	"golang.org/x/sys/unix"

	"laltweb/internal/storage"
)

// DirOnDisk returns a temporary folder, or skips the test unless its pages are written back as a disk's are.
func DirOnDisk(tb testing.TB) string {
	tb.Helper()
	dir := tb.TempDir()
	var system unix.Statfs_t
	if err := unix.Statfs(dir, &system); err != nil {
		tb.Fatal(err)
	}
	if system.Type != unix.EXT4_SUPER_MAGIC && system.Type != unix.XFS_SUPER_MAGIC {
		tb.Skip("the temporary folder is not on a disk's own filesystem")
	}
	return dir
}

// DirtyMapping returns a file and a writer's mapping of it, which has been
// written through once, so that a second write changes no time. The caller unmaps it.
func DirtyMapping(tb testing.TB) (*storage.File, mmap.MMap) {
	tb.Helper()
	dir := DirOnDisk(tb)
	Write(tb, dir, map[string][]byte{"a.bin": make([]byte, 100)})
	writer, err := os.OpenFile(filepath.Join(dir, "a.bin"), os.O_RDWR, 0)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { _ = writer.Close() })
	mapped, err := mmap.Map(writer, mmap.RDWR, 0)
	if err != nil {
		tb.Fatal(err)
	}
	mapped[0] = 1
	file, _ := Locate(tb, writer.Name())
	return file, mapped
}
