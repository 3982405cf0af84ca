package format

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/edsrzf/mmap-go"
	"golang.org/x/sys/unix"

	"laltweb/internal/storage"
	"laltweb/internal/storage/storagetest"
)

// A racedPlanner stands for a writer that goes on while the plan is made.
type racedPlanner struct {
	Reader
	mapped []byte
}

func (p *racedPlanner) Plan(context.Context, []*Header, Settings) (Plan, error) {
	p.mapped[1] = 2
	return Plan{}, nil
}

func TestPlanNoticesAWriteThroughADirtyMapping(t *testing.T) {
	dir := t.TempDir()
	var system unix.Statfs_t
	if err := unix.Statfs(dir, &system); err != nil || system.Type != unix.EXT4_SUPER_MAGIC && system.Type != unix.XFS_SUPER_MAGIC {
		t.Skip("the temporary folder is not on a disk's own filesystem")
	}
	storagetest.Write(t, dir, map[string][]byte{"a.bin": make([]byte, 100)})
	writer, err := os.OpenFile(filepath.Join(dir, "a.bin"), os.O_RDWR, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer writer.Close()
	mapped, err := mmap.Map(writer, mmap.RDWR, 0)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = mapped.Unmap() })
	mapped[0] = 1

	file, _ := storagetest.Locate(t, writer.Name())
	member := Member{Header: &Header{Files: []*storage.File{file}, Reader: &racedPlanner{mapped: mapped}}}
	if _, err := new(Opener).Plan(t.Context(), []Member{member}); !errors.Is(err, storage.ErrChanged) {
		t.Errorf("the error is %v, want that the file changed", err)
	}
}
