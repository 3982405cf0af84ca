package storage

import (
	"bytes"
	"context"
	"maps"
	"os"
	"slices"
)

// A watch says which changes to a file make its [Snapshot] stale.
type watch struct {
	// whole is set for any change.
	whole bool
	// head, if set, is the bytes that the file must still begin with.
	head []byte
}

// Peek returns a listed file whose changes the snapshot ignores, until
// [Folder.File] returns it too, or it is given to [File.Watch] or [File.WatchHead].
func (f *Folder) Peek(name string) *File {
	e, _ := find(f.entries(), name)
	return f.unwatched(e)
}

// Watch has any change to the file make the snapshot stale.
func (f *File) Watch() {
	f.folder.mu.Lock()
	defer f.folder.mu.Unlock()
	f.folder.watches[f] = watch{whole: true}
}

// WatchHead has the snapshot ignore what is appended to the file, as to a log, while it begins with head.
func (f *File) WatchHead(head []byte) {
	f.folder.mu.Lock()
	defer f.folder.mu.Unlock()
	if !f.folder.watches[f].whole {
		f.folder.watches[f] = watch{head: head}
	}
}

// ForgetUnwatched frees the files that were only peeked at, which in a large tree are most. Asking for one again opens it anew.
func (s *Snapshot) ForgetUnwatched() {
	s.mu.Lock()
	folders := slices.Collect(maps.Values(s.folders))
	s.mu.Unlock()
	for _, f := range folders {
		f.mu.Lock()
		kept := make(map[string]func() *File, len(f.watches))
		for file := range f.watches {
			if open := f.files[file.name]; open != nil {
				kept[file.name] = open
			}
		}
		f.files = kept
		f.mu.Unlock()
	}
}

// sees reports whether the file, listed now as e, differs in what is watched.
func (w watch) sees(ctx context.Context, f *File, e entry) bool {
	volume := f.folder.volume
	current, err := volume.stat(ctx, f.folder.path, e) // A file that cannot be opened has the zero version.
	if isExhaustion(err) || current.equal(f.version) {
		return false
	} else if w.whole || volume.remote() {
		return true
	}
	head, err := readLocalHead(f.Path(), len(w.head))
	return err != nil || !bytes.Equal(head, w.head)
}

// readLocalHead reads whichever version is there, as a log may grow between any two calls.
func readLocalHead(path string, n int) ([]byte, error) {
	file, err := os.OpenFile(path, openFlags, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	head := make([]byte, n)
	_, err = file.ReadAt(head, 0)
	return head, err
}
