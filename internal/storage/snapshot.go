package storage

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// A Snapshot is a lazy view of folders and files. It remembers all that was
// looked at through it, so [Snapshot.Stale] can tell whether any conclusion
// drawn from it may have changed.
type Snapshot struct {
	store *Store
	ctx   context.Context //nolint:containedctx // Folders are listed on first use, far from the caller.

	hadErrors atomic.Bool

	mu      sync.Mutex
	folders map[string]*Folder
	missing map[string]bool
	outage  error
	// locations and listings are what buckets have answered, by path.
	locations map[string]location
	listings  map[string][]entry
}

type location struct {
	canonical string
	isFolder  bool
}

// Snapshot starts a new view. Listings stop when ctx ends.
func (s *Store) Snapshot(ctx context.Context) *Snapshot {
	return &Snapshot{
		store: s, ctx: ctx, folders: map[string]*Folder{}, missing: map[string]bool{},
		locations: map[string]location{}, listings: map[string][]entry{},
	}
}

// Next starts a new view, in which buckets look as they did in this one unless remote is set.
func (s *Snapshot) Next(remote bool) *Snapshot {
	next := s.store.Snapshot(s.ctx)
	if !remote {
		s.mu.Lock()
		defer s.mu.Unlock()
		next.locations, next.listings = maps.Clone(s.locations), maps.Clone(s.listings)
	}
	return next
}

// askOnce remembers, in one of the snapshot's maps, what a bucket answers about a path.
func askOnce[T any](s *Snapshot, vol volume, answers map[string]T, path string, ask func() (T, error)) (T, error) {
	s.mu.Lock()
	answer, known := answers[path]
	s.mu.Unlock()
	if known {
		return answer, nil
	}
	answer, err := ask()
	if err == nil && vol.remote() {
		s.mu.Lock()
		defer s.mu.Unlock()
		answers[path] = answer
	}
	return answer, err
}

// Locate returns the file or the folder at path. The other result is nil.
func (s *Snapshot) Locate(path string) (*File, *Folder, error) {
	vol, err := s.store.volumeOf(path)
	if err != nil {
		return nil, nil, err
	}
	at, err := askOnce(s, vol, s.locations, path, func() (at location, err error) {
		at.canonical, at.isFolder, err = vol.locate(s.ctx, path)
		return at, err
	})
	if err != nil {
		err = fmt.Errorf("%s: %w", path, withoutPath(err))
		s.noteFailure(vol, err)
		s.mu.Lock()
		defer s.mu.Unlock()
		s.missing[path] = true
		return nil, nil, err
	}
	if at.isFolder {
		return nil, s.folder(vol, at.canonical), nil
	}
	folder, name := vol.split(at.canonical)
	return s.folder(vol, folder).unlisted(name), nil, nil
}

// Err returns an outage: a bucket did not answer, or the machine ran out of descriptors or
// memory. While there is one, files are missing from the view that may well exist.
func (s *Snapshot) Err() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.outage
}

// HadErrors reports whether a read or a listing has had a transient
// failure, so that a new snapshot might lead to other conclusions.
func (s *Snapshot) HadErrors() bool { return s.hadErrors.Load() }

func (s *Snapshot) failedRead(name string, cause error) error {
	err := &ReadError{Name: name, Err: cause}
	if IsTransient(err) {
		s.hadErrors.Store(true)
	}
	if isExhaustion(err) {
		s.noteOutage(err)
	}
	return err
}

// noteFailure is for a failure to find, list or open something.
func (s *Snapshot) noteFailure(vol volume, err error) {
	if isExhaustion(err) || vol.remote() && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission) {
		s.noteOutage(err)
	}
}

func (s *Snapshot) noteOutage(err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.outage = err
}

func (s *Snapshot) folder(vol volume, path string) *Folder {
	s.mu.Lock()
	defer s.mu.Unlock()
	folder := s.folders[path]
	if folder == nil {
		folder = &Folder{snapshot: s, volume: vol, path: path, files: map[string]func() *File{}, watches: map[*File]watch{}}
		folder.localStat = sync.OnceValues(func() (fileStat, error) { return s.store.local.handles.statPath(path) })
		s.folders[path] = folder
	}
	return folder
}

// eachFolder visits remote folders side by side, since their listings mostly wait.
func eachFolder(folders []*Folder, visit func(*Folder)) {
	const listingsAtOnce = 32
	var group errgroup.Group
	group.SetLimit(listingsAtOnce)
	for _, f := range folders {
		if !f.volume.remote() {
			visit(f)
			continue
		}
		group.Go(func() error {
			visit(f)
			return nil
		})
	}
	_ = group.Wait()
}
