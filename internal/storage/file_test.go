package storage_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/iotest"
	"time"

	"laltweb/internal/storage"
	"laltweb/internal/storage/storagetest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestReads(t *testing.T) {
	file := storagetest.Folder(t, map[string][]byte{"a.bin": []byte("0123456789")}).File("A.BIN")
	must(t, iotest.TestReader(io.NewSectionReader(file, 0, file.Size()), []byte("0123456789")))
	ranges := []storage.Range{{Offset: 7, Dst: make([]byte, 3)}, {Offset: 10}, {Offset: 1, Dst: make([]byte, 1)}}
	if must(t, file.Gather(ranges)); string(ranges[0].Dst)+string(ranges[2].Dst) != "7891" {
		t.Errorf("gathered %v", ranges)
	}
	for _, offset := range []int64{-1, 8, math.MaxInt64} {
		if err := file.ReadFull(make([]byte, 3), offset); err == nil || !strings.Contains(err.Error(), "need 3 bytes") {
			t.Errorf("offset %d: %v", offset, err)
		}
	}
}

func TestViewOnce(t *testing.T) {
	content := map[string][]byte{"a": []byte("0123456789")}
	for _, file := range []*storage.File{storagetest.Folder(t, content).File("a"), storagetest.Memory(t, content).File("a")} {
		for range 2 { // The first view releases the pages that the second needs.
			var got []byte
			must(t, file.ViewOnce([]storage.Extent{{Offset: 7, Length: 3}, {Offset: 10}, {Length: 2}}, func(windows [][]byte) {
				got = bytes.Join(windows, []byte("|"))
			}))
			if string(got) != "789||01" {
				t.Errorf("viewed %q", got)
			}
		}
		if err := file.ViewOnce([]storage.Extent{{Offset: 8, Length: 3}}, nil); err == nil || !strings.Contains(err.Error(), "need 3 bytes") {
			t.Errorf("past the end: %v", err)
		}
	}
}

func TestChangesAreErrors(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows lets nobody cut or replace a mapped file")
	}
	original := bytes.Repeat([]byte{1}, 1<<18)
	for name, change := range map[string]func(path string, modified time.Time) error{
		"cut to nothing": func(path string, _ time.Time) error { return os.Truncate(path, 0) },
		"rewritten with its size and time kept": func(path string, modified time.Time) error {
			return errors.Join(os.WriteFile(path, make([]byte, len(original)), 0o600), os.Chtimes(path, modified, modified))
		},
		"removed": func(path string, _ time.Time) error { return os.Remove(path) },
	} {
		file := storagetest.Folder(t, map[string][]byte{"a.bin": original}).File("a.bin")
		last := []storage.Range{{Offset: file.Size() - 1, Dst: make([]byte, 1)}}
		must(t, errors.Join(file.Gather(last), file.Check(), change(file.Path(), file.ModTime())))

		viewErr := file.View(0, file.Size(), func(data []byte) error {
			last[0].Dst[0] = data[len(data)-1]
			return nil
		})
		onceErr := file.ViewOnce([]storage.Extent{{Length: file.Size()}}, func(windows [][]byte) { last[0].Dst[0] = windows[0][file.Size()-1] })
		enoughToMap := slices.Repeat(last, 1000)
		for _, err := range []error{viewErr, onceErr, file.Gather(last), file.Gather(enoughToMap), file.ReadFull(last[0].Dst, 9)} {
			if err != nil && !errors.Is(err, storage.ErrChanged) || err == nil && name == "cut to nothing" {
				t.Errorf("%s: a read gives %v", name, err)
			}
		}
		if err := file.Check(); !errors.Is(err, storage.ErrChanged) || strings.Contains(err.Error(), filepath.Dir(file.Path())) {
			t.Errorf("%s: Check gives %v", name, err)
		}
	}
}

func TestManyFilesStayWithinTheLimit(t *testing.T) {
	const n = 1500
	content := map[string][]byte{}
	for i := range n {
		content[fmt.Sprint(i)] = fmt.Append(nil, i)
	}
	folder := storagetest.Folder(t, content)
	var readers sync.WaitGroup
	for reader := range 4 {
		readers.Go(func() {
			for i := range n {
				name := fmt.Sprint((i*7 + reader*100) % n)
				ranges := []storage.Range{{Dst: make([]byte, len(name))}}
				if err := folder.File(name).Gather(ranges); err != nil || string(ranges[0].Dst) != name {
					t.Errorf("%s holds %q (%v)", name, ranges[0].Dst, err)
				}
			}
		})
	}
	readers.Wait()
	if open, err := os.ReadDir("/proc/self/fd"); err == nil && len(open) >= n {
		t.Errorf("%d files are open", len(open))
	}
}

func TestAppendingLeavesTheListedVersionReadable(t *testing.T) {
	original := noise(100_000)
	store, dir := storage.NewStore(), t.TempDir()
	storagetest.Write(t, dir, map[string][]byte{"a.bin": original})
	snapshot := store.Snapshot(t.Context())
	file, _, err := snapshot.Locate(filepath.Join(dir, "a.bin"))
	if must(t, err); file.Grew() {
		t.Error("it grew before any write")
	}
	for range 3 {
		storagetest.Append(t, file.Path(), []byte("more"))
		if got, err := file.ReadAll(1 << 20); err != nil || !bytes.Equal(got, original) || file.Check() != nil || !file.Grew() {
			t.Fatalf("read %d bytes (%v), and Check gives %v", len(got), err, file.Check())
		}
		store.Close() // The next read opens the file again.
	}
	if !snapshot.Stale(t.Context(), false) {
		t.Error("a poll does not see the new version")
	}
}

func TestOnlyAnAppendPassesForOne(t *testing.T) {
	original := noise(100_000)
	longer := append(bytes.Clone(original), "more"...)
	overwrite := func(path string, offset int64) {
		writer, err := os.OpenFile(path, os.O_WRONLY, 0)
		must(t, err)
		_, err = writer.WriteAt([]byte("new"), offset)
		must(t, errors.Join(err, writer.Close()))
	}
	for name, change := range map[string]func(*storage.File){
		"rewritten longer": func(f *storage.File) { must(t, os.WriteFile(f.Path(), append([]byte("x"), longer...), 0o600)) },
		"a new header":     func(f *storage.File) { overwrite(f.Path(), 8); storagetest.Append(t, f.Path(), []byte("more")) },
		"another file": func(f *storage.File) {
			must(t, errors.Join(os.WriteFile(f.Path()+".new", longer, 0o600), os.Rename(f.Path()+".new", f.Path())))
		},
		"edited, seen, and then appended to": func(f *storage.File) {
			overwrite(f.Path(), 20_000)
			_ = f.Check()
			storagetest.Append(t, f.Path(), []byte("more"))
		},
	} {
		file := storagetest.Folder(t, map[string][]byte{"a.bin": original}).File("a.bin")
		time.Sleep(20 * time.Millisecond) // The filesystem's clock must tick.
		if change(file); !errors.Is(file.Check(), storage.ErrChanged) || file.Grew() {
			t.Errorf("%s: Check gives %v", name, file.Check())
		}
	}
}
