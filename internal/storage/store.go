package storage

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// A volume is a place that holds folders of files.
type volume interface {
	// locate returns the canonical form of path and whether it is a folder.
	locate(ctx context.Context, path string) (canonical string, isFolder bool, err error)
	// list returns a folder's entries in name order.
	list(ctx context.Context, folder string) ([]entry, error)
	// listingTag is far cheaper than list, and stays equal while the listing
	// does. It is empty where that cannot be told.
	listingTag(folder string) string
	// stat returns the current version of a listed file.
	stat(ctx context.Context, folder string, e entry) (version, error)
	// open returns the current version and its content, whose reads stop when ctx ends.
	open(ctx context.Context, folder string, e entry) (version, content, error)
	// place names where a file lies, alike for all its versions and on all machines.
	// It is empty where files are never replaced.
	place(f *File) string
	join(folder, name string) string
	split(path string) (folder, name string)
	// resolve follows every link in path.
	resolve(path string) (string, error)
	remote() bool
}

type entry struct {
	name     string
	isFolder bool
	isLink   bool
	// listed is set by volumes whose listings include versions. It is a pointer, as a local tree may have millions of entries.
	listed *version
}

// A Store owns the process's open files and connections.
type Store struct {
	// InstanceRole lets S3 credentials come from the cloud's metadata service.
	// It is off by default, as elsewhere the attempt hangs or reaches a stranger.
	InstanceRole bool
	// RequesterPays accepts the charges for reading a requester-pays bucket.
	RequesterPays bool
	// KeepFetched turns on [File.KeepFetched], for a command that scans all that it has indexed.
	KeepFetched bool
	// Patience is how long an S3 request may go without progress.
	Patience time.Duration

	local     *localVolume
	buckets   func() (*bucketVolume, error)
	unpacking unpacking
	// keptBlocks counts the blocks of objects that were offered to the scratch file.
	keptBlocks atomic.Int64
}

// NewStore returns a store with nothing open. Change its fields before using it.
func NewStore() *Store {
	s := &Store{Patience: 10 * time.Second, local: &localVolume{handles: newHandlePool()}, unpacking: unpacking{scratch: newScratch()}}
	s.buckets = sync.OnceValues(func() (*bucketVolume, error) { return newBucketVolume(s) })
	return s
}

// CloseIdle closes the files that were not read since the last call, so that
// a deleted file's space is freed. They reopen when needed.
func (s *Store) CloseIdle() { s.local.handles.closeIdle() }

// Close closes every file that is not being read.
func (s *Store) Close() {
	s.local.handles.closeAll()
	s.unpacking.scratch.close()
}

// IsURL reports whether a path begins with a scheme, such as "s3://".
func IsURL(path string) bool {
	scheme, _, found := strings.Cut(path, "://")
	return found && !strings.Contains(scheme, "/")
}

func (s *Store) volumeOf(path string) (volume, error) {
	switch scheme, _, _ := strings.Cut(path, "://"); {
	case !IsURL(path):
		return s.local, nil
	case scheme == "s3":
		return s.buckets()
	default:
		return nil, fmt.Errorf("%s:// URLs cannot be opened; give a local path or an s3:// URL", scheme)
	}
}

// withoutPath drops the full path that the os package puts in its errors.
func withoutPath(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
