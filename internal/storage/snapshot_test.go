package storage_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"laltweb/internal/storage"
	"laltweb/internal/storage/storagetest"
)

func TestMatch(t *testing.T) {
	dir := t.TempDir()
	storagetest.Write(t, dir, map[string][]byte{
		"a.bin": nil, "b[1].bin": nil, ".hidden.bin": nil, ".git/c.bin": nil, "x/d.bin": nil, "x/e.idx": nil, "x/y/d.bin": nil,
	})
	_ = os.Symlink(dir, filepath.Join(dir, "x", "y", "loop"))
	for pattern, want := range map[string]string{
		"":             "a.bin b[1].bin x/d.bin x/e.idx x/y/d.bin",
		"b[1].bin":     "b[1].bin",
		"*.bin":        "a.bin b[1].bin",
		".h*":          ".hidden.bin",
		"**/d.bin":     "x/d.bin x/y/d.bin",
		"**/x/d.bin":   "x/d.bin",
		"?":            "x/d.bin x/e.idx x/y/d.bin",
		"*/*.{idx,ds}": "x/e.idx",
		"*.npy":        "",
	} {
		match, err := storage.NewStore().Snapshot(t.Context()).Match(filepath.Join(dir, pattern))
		must(t, err)
		var got []string
		for _, entry := range match.Entries {
			path, _ := filepath.Rel(dir, filepath.Join(entry.Folder.Path(), entry.Name))
			got = append(got, filepath.ToSlash(path))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q matches %v, want %s", pattern, got, want)
		}
	}
}

func TestStaleFollowsOnlyWhatWasLookedAt(t *testing.T) {
	for written, want := range map[string]bool{
		"data/seen": true, "data/new": true, "data/sub/new": true, "later": true, "tokenizer/new": true,
		"data/unseen": false, "elsewhere/new": false,
	} {
		dir := t.TempDir()
		storagetest.Write(t, dir, map[string][]byte{"data/seen": nil, "data/unseen": nil})
		snapshot := storage.NewStore().Snapshot(t.Context())
		_, folder, err := snapshot.Locate(filepath.Join(dir, "data"))
		must(t, err)
		_, _, _ = snapshot.Locate(filepath.Join(dir, "later"))
		folder.File("seen")
		folder.Parent().Sub("tokenizer").Names()
		if snapshot.Stale(t.Context(), true) {
			t.Fatal("stale from the start")
		}
		storagetest.Write(t, dir, map[string][]byte{written: {1}})
		if got := snapshot.Stale(t.Context(), true); got != want {
			t.Errorf("after writing %s, stale is %v", written, got)
		}
	}
}

func TestInsideStaysInside(t *testing.T) {
	model := storagetest.Folder(t, map[string][]byte{"secret": nil, "model/index": nil, "model/sub/weights": nil}).Sub("model")
	_ = os.Symlink(filepath.Join("..", "secret"), filepath.Join(model.Path(), "link"))
	if _, err := model.Inside("sub/weights", model.File("index")); err != nil {
		t.Error(err)
	}
	for _, path := range []string{"../secret", "link", "absent", filepath.Join(model.Parent().Path(), "secret")} {
		if _, err := model.Inside(path, model.File("index")); err == nil {
			t.Errorf("%s opens", path)
		}
	}
}
