package storage_test

import (
	"testing"

	"laltweb/internal/storage"
	"laltweb/internal/storage/storagetest"
)

func TestOnlyWhatIsWatchedMakesASnapshotStale(t *testing.T) {
	watchHead := func(f *storage.File) { f.WatchHead([]byte("step 1")) }
	for name, c := range map[string]struct {
		watch func(*storage.File)
		then  string
		stale bool
	}{
		"peeked at":            {func(*storage.File) {}, "other bytes", false},
		"watched":              {(*storage.File).Watch, "step 1\nstep 2\n", true},
		"looked up by another": {func(f *storage.File) { watchHead(f); f.Folder().File("log") }, "step 1\nstep 2\n", true},
		"appended to":          {watchHead, "step 1\nstep 2\n", false},
		"rewritten":            {watchHead, "other bytes", true},
		"cut":                  {watchHead, "step", true},
	} {
		dir, store := t.TempDir(), storage.NewStore()
		storagetest.Write(t, dir, map[string][]byte{"log": []byte("step 1\n")})
		snapshot := store.Snapshot(t.Context())
		_, folder, _ := snapshot.Locate(dir)
		c.watch(folder.Peek("log"))
		storagetest.Write(t, dir, map[string][]byte{"log": []byte(c.then)})
		if got := snapshot.Stale(t.Context(), false); got != c.stale {
			t.Errorf("%s: stale is %v", name, got)
		}
	}
}

func TestOnlyWatchedFilesOutlastForgetting(t *testing.T) {
	dir := t.TempDir()
	storagetest.Write(t, dir, map[string][]byte{"watched": nil, "peeked": {1}})
	snapshot := storage.NewStore().Snapshot(t.Context())
	_, folder, err := snapshot.Locate(dir)
	must(t, err)
	watched, peeked := folder.File("watched"), folder.Peek("peeked")
	snapshot.ForgetUnwatched()
	if again := folder.Peek("peeked"); folder.File("watched") != watched || again == peeked || again.Size() != 1 {
		t.Error("the watched file should be the same, and the other opened anew")
	}
}
