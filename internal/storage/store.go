package storage

import (
	"context"
	"errors"
	"io/fs"
)

// A volume is a place that holds folders of files.
type volume interface {
	// locate returns the canonical form of path and whether it is a folder.
	locate(ctx context.Context, path string) (canonical string, isFolder bool, err error)
	// list returns a folder's entries in name order.
	list(ctx context.Context, folder string) ([]entry, error)
	// stat returns the current version of a listed file.
	stat(folder string, e entry) (version, error)
	open(path string, v version) content
	join(folder, name string) string
	split(path string) (folder, name string)
	// resolve follows every link in path.
	resolve(path string) (string, error)
	remote() bool
}

type entry struct {
	name     string
	isFolder bool
	// listed is set by volumes whose listings include versions.
	listed version
}

// A Store owns the process's open files and connections.
type Store struct {
	local *localVolume
}

// NewStore returns a store with nothing open.
func NewStore() *Store {
	return &Store{local: &localVolume{}}
}

// CloseIdle closes the files that were not read since the last call, so that
// a deleted file's space is freed. They reopen when needed.
func (s *Store) CloseIdle() { s.local.handles.closeIdle() }

// Close closes every file that is not being read.
func (s *Store) Close() {
	s.CloseIdle()
	s.CloseIdle()
}

func (s *Store) volumeOf(string) (volume, error) { return s.local, nil }

// withoutPath drops the full path that the os package puts in its errors.
func withoutPath(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
