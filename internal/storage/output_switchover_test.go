package storage

import (
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

type fileSet = map[string]string

// outputOf returns an output that replaces every file whose name starts with "set".
func outputOf(folder string, set fileSet) Output {
	o := Output{Folder: folder, Replace: true, Related: func(name string) bool { return strings.HasPrefix(name, "set") }}
	for _, name := range slices.Sorted(maps.Keys(set)) {
		o.Files = append(o.Files, OutputFile{name, func(w io.Writer) error {
			_, err := io.WriteString(w, set[name])
			return err
		}})
	}
	return o
}

// loadable returns the files of a folder that a trainer could open.
func loadable(folder string) fileSet {
	paths, _ := filepath.Glob(filepath.Join(folder, "set*"))
	set := fileSet{}
	for _, path := range paths {
		if data, err := os.ReadFile(path); err == nil {
			set[filepath.Base(path)] = string(data)
		}
	}
	return set
}

// beginSwitchover writes both sets, and returns what is needed to publish the new one.
func beginSwitchover(t *testing.T, folder string, old, fresh fileSet) (*switchover, placement, []*draft) {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("Windows names files in turn")
	}
	for name, content := range old {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	output := outputOf(folder, fresh)
	p, err := output.place()
	if err != nil {
		t.Fatal(err)
	}
	var drafts []*draft
	for i, file := range output.Files {
		d, err := newDraft(createUnnamed, t.TempDir()+"/", file.Name)
		if err != nil || d.fill(file.Write, make([]byte, 2*outputBlockSize), p.targets[i], true) != nil {
			t.Fatal("no draft: ", err)
		}
		t.Cleanup(d.discard)
		drafts = append(drafts, d)
	}
	s, err := newSwitchover(output.path(""), p.replaced)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.root.Close() })
	return s, p, drafts
}

func TestASetIsWholeWhereverItsSwitchoverStops(t *testing.T) {
	fresh := fileSet{"set.bin": "new ids", "set.idx": "new index"}
	for name, old := range map[string]fileSet{
		"nothing":        {},
		"the same names": {"set.bin": "old ids", "set.idx": "old index"},
		"other names":    {"set-0.bin": "old 0", "set-1.bin": "old 1"},
		"more names":     {"set.bin": "old ids", "set.idx": "old index", "set_label.bin": "old labels"},
	} {
		t.Run("replacing "+name, func(t *testing.T) {
			for stop, last := 0, 0; stop <= last; stop++ {
				folder := t.TempDir()
				s, p, drafts := beginSwitchover(t, folder, old, fresh)
				steps, want := s.switchSteps(p, drafts), old
				if stop >= len(steps) {
					want = fresh
				}
				steps = append(steps, s.settleSteps(p.names())...)
				last = len(steps)
				if err := runSteps(steps[:stop]); err != nil {
					t.Fatal(err)
				}
				if got := loadable(folder); !maps.Equal(got, want) {
					t.Fatalf("after %d steps a trainer loads %v, want %v", stop, got, want)
				}

				s.lock.Close() // As the end of the process would.

				// The next export finds plain files, and needs --force only if there are any.
				again := outputOf(folder, fresh)
				again.Replace = false
				if err := again.Check(); (err == nil) != (len(want) == 0) {
					t.Errorf("after %d steps, the next export gets %v", stop, err)
				}
				if len(s.names()) > 0 || os.RemoveAll(filepath.Join(folder, s.stage)) != nil {
					t.Errorf("after %d steps, the stage keeps %v", stop, s.names())
				}
				if diff := cmp.Diff(want, contentsOf(t, folder)); diff != "" {
					t.Errorf("after %d steps: %s", stop, diff)
				}
			}
		})
	}
}

func TestAFailedSwitchoverRestoresTheOldSet(t *testing.T) {
	folder := t.TempDir()
	if err := errors.Join(os.WriteFile(folder+"/labels", []byte("linked"), 0o600), os.Symlink("labels", folder+"/set_label.bin")); err != nil {
		t.Skip(err)
	}
	s, p, drafts := beginSwitchover(t, folder, fileSet{"set.bin": "old ids"}, fileSet{"set.bin": "new ids", "set.idx": "new index"})
	if err := os.WriteFile(folder+"/set.idx", []byte("rival"), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := s.publish(p, drafts); !errors.Is(err, os.ErrExist) {
		t.Errorf("got %v", err)
	}
	want := fileSet{"labels": "linked", "set_label.bin": "linked", "set.bin": "old ids", "set.idx": "rival"}
	if diff := cmp.Diff(want, contentsOf(t, folder)); diff != "" {
		t.Error(diff)
	}
}

func TestAnotherOutputLeavesASwitchoverAlone(t *testing.T) {
	folder, fresh := t.TempDir(), fileSet{"set.bin": "ids", "set.idx": "index"}
	s, p, drafts := beginSwitchover(t, folder, nil, fresh)
	steps, other := s.switchSteps(p, drafts), outputOf(folder, fileSet{"other.bin": "", "other.idx": ""})
	other.Related = nil
	if err := runSteps(slices.Insert(steps, len(steps)-1, other.Write)); err != nil || !maps.Equal(loadable(folder), fresh) {
		t.Errorf("%v, leaving %v", err, loadable(folder))
	}
}

func TestARivalExportFailsAndChangesNothing(t *testing.T) {
	old, fresh, rival := fileSet{"set.bin": "old", "set.idx": "old"}, fileSet{"set.bin": "new", "set.idx": "new"}, fileSet{"set.bin": "rival", "set.idx": "rival"}
	for stop, last := 0, 0; stop <= last; stop++ {
		folder := t.TempDir()
		s, p, drafts := beginSwitchover(t, folder, old, fresh)
		steps := s.switchSteps(p, drafts)
		last = len(steps)
		steps = slices.Insert(steps, stop, func() error {
			if err := outputOf(folder, rival).Write(); !errors.Is(err, errAnotherExport) {
				t.Errorf("after %d steps, the rival gets %v", stop, err)
			}
			return nil
		})
		if err := runSteps(append(steps, s.settleSteps(p.names())...)); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(fresh, contentsOf(t, folder)); diff != "" {
			t.Errorf("with a rival after %d steps: %s", stop, diff)
		}
	}
}

func TestASwitchoverThatBeganWithAnotherGivesWay(t *testing.T) {
	folder, old := t.TempDir(), fileSet{"set.bin": "old", "set.idx": "old"}
	s, p, drafts := beginSwitchover(t, folder, old, fileSet{"set.bin": "new", "set.idx": "new"})
	rival, err := newSwitchover(s.folder, p.replaced)
	if err != nil {
		t.Fatal(err)
	}
	defer rival.root.Close()
	defer rival.lock.Close()
	if err := s.publish(p, drafts); !errors.Is(err, errAnotherExport) || !maps.Equal(loadable(folder), old) {
		t.Errorf("%v, leaving %v", err, loadable(folder))
	}
}

func TestASetIsReplacedThroughLinksToOneFolder(t *testing.T) {
	t.Chdir(t.TempDir())
	old, fresh := fileSet{"set.bin": "old", "set.idx": "old"}, fileSet{"set.bin": "new", "set.idx": "new"}
	if err := errors.Join(os.Mkdir("disk", 0o700), outputOf("disk", old).Write(), os.Symlink("disk/set.bin", "set.bin")); err != nil {
		t.Skip(err)
	}
	if err := outputOf("", fresh).Write(); err == nil || !strings.Contains(err.Error(), "cannot be replaced together") {
		t.Errorf("with one file in each folder: %v", err)
	}
	if err := errors.Join(os.Symlink("disk/set.idx", "set.idx"), outputOf("", fresh).Write()); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(fresh, contentsOf(t, "disk")); diff != "" {
		t.Error(diff)
	}
}
