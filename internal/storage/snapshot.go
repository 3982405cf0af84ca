package storage

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"
)

// A Snapshot is a lazy view of folders and files. It remembers all that was
// looked at through it, so [Snapshot.Stale] can tell whether any conclusion
// drawn from it may have changed.
type Snapshot struct {
	store *Store
	ctx   context.Context //nolint:containedctx // Folders are listed on first use, far from the caller.

	mu      sync.Mutex
	folders map[string]*Folder
	missing map[string]bool
}

// Snapshot starts a new view. Listings stop when ctx ends.
func (s *Store) Snapshot(ctx context.Context) *Snapshot {
	return &Snapshot{store: s, ctx: ctx, folders: map[string]*Folder{}, missing: map[string]bool{}}
}

// Locate returns the file or the folder at path. The other result is nil.
func (s *Snapshot) Locate(path string) (*File, *Folder, error) {
	vol, err := s.store.volumeOf(path)
	if err != nil {
		return nil, nil, err
	}
	canonical, isFolder, err := vol.locate(s.ctx, path)
	if err != nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.missing[path] = true
		return nil, nil, fmt.Errorf("%s: %w", path, withoutPath(err))
	}
	if isFolder {
		return nil, s.folder(vol, canonical), nil
	}
	folder, name := vol.split(canonical)
	return s.folder(vol, folder).unlisted(name), nil, nil
}

// A Match is what a path stands for.
type Match struct {
	// Root is the folder that was named, or that holds the file or starts the glob.
	Root *Folder
	// Named is the file, when the path is one.
	Named *File
	// Entries are all the files, in path order.
	Entries []Entry
}

// An Entry is a file that has been listed but not yet looked at.
type Entry struct {
	Folder *Folder
	Name   string
}

// Match expands a file, a folder or a glob. A folder is searched to any depth,
// past hidden entries. A path that exists is never taken for a glob.
func (s *Snapshot) Match(path string) (Match, error) {
	file, folder, err := s.Locate(path)
	switch {
	case file != nil:
		return Match{Root: file.folder, Named: file, Entries: []Entry{{file.folder, file.name}}}, nil
	case folder != nil:
		return folder.Match(), folder.Err()
	case errors.Is(err, fs.ErrNotExist) && strings.ContainsAny(path, "*?[{"):
		return s.glob(path)
	}
	return Match{}, err
}

// Match returns every file below the folder, past hidden entries.
func (f *Folder) Match() Match {
	return Match{Root: f, Entries: walk(f, nil, map[string]bool{})}
}

func (s *Snapshot) glob(path string) (Match, error) {
	base, pattern := doublestar.SplitPattern(filepath.ToSlash(path))
	if !doublestar.ValidatePattern(pattern) {
		return Match{}, fmt.Errorf("%s: no such file, and not a valid glob", path)
	}
	_, root, err := s.Locate(base)
	if root == nil {
		return Match{}, errors.Join(err, fmt.Errorf("%s: %w", path, fs.ErrNotExist))
	}
	return Match{Root: root, Entries: walk(root, strings.Split(pattern, "/"), map[string]bool{})}, root.Err()
}

// walk lists the files below folder that match pattern, given one element a
// level. An exhausted pattern matches everything. Seen stops link cycles.
func walk(folder *Folder, pattern []string, seen map[string]bool) []Entry {
	if resolved, err := folder.volume.resolve(folder.path); err == nil {
		visit := resolved + "\x00" + strings.Join(pattern, "/")
		if seen[visit] {
			return nil
		}
		seen[visit] = true
	}
	var found []Entry
	for _, e := range folder.entries() {
		rest, ok := descend(pattern, e)
		switch {
		case !ok:
		case e.isFolder:
			found = append(found, walk(folder.Sub(e.name), rest, seen)...)
		case len(rest) == 0:
			found = append(found, Entry{folder, e.name})
		}
	}
	return found
}

// descend matches e against the pattern's first element and returns the rest.
func descend(pattern []string, e entry) (rest []string, ok bool) {
	if strings.HasPrefix(e.name, ".") && (len(pattern) == 0 || !strings.HasPrefix(pattern[0], ".")) {
		return nil, false
	}
	switch {
	case len(pattern) == 0:
		return nil, true
	case pattern[0] == "**":
		if rest, ok := descend(pattern[1:], e); ok && (!e.isFolder || len(rest) == 0) {
			return rest, true
		} else if ok {
			return append([]string{"**"}, rest...), true
		}
		return pattern, e.isFolder
	}
	return pattern[1:], doublestar.MatchUnvalidated(pattern[0], e.name)
}

func (s *Snapshot) folder(vol volume, path string) *Folder {
	s.mu.Lock()
	defer s.mu.Unlock()
	folder := s.folders[path]
	if folder == nil {
		folder = &Folder{snapshot: s, volume: vol, path: path, files: map[string]*File{}}
		s.folders[path] = folder
	}
	return folder
}

// Stale reports whether anything looked at has changed since. It asks the
// filesystem each time, which unlike change events also works over a network.
// Buckets are asked only if remote is set, since each listing costs money.
func (s *Snapshot) Stale(ctx context.Context, remote bool) bool {
	s.mu.Lock()
	folders, missing := slices.Collect(maps.Values(s.folders)), slices.Collect(maps.Keys(s.missing))
	s.mu.Unlock()

	for _, path := range missing {
		if vol, err := s.store.volumeOf(path); err == nil && (remote || !vol.remote()) {
			if _, _, err := vol.locate(ctx, path); err == nil {
				return true
			}
		}
	}
	return slices.ContainsFunc(folders, func(f *Folder) bool {
		return (remote || !f.volume.remote()) && f.stale(ctx)
	})
}
