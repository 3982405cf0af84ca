// Package storage supplies bytes: ranges of local files and S3 objects, their
// identities, and the cache. No other package knows about mappings or buckets.
//
// The files belong to other programs, which rewrite them in place. A [File] is
// therefore one version of a file. Reading it may return bytes of a later
// version, so callers copy out what they need and then call [File.Check].
// Appending to a local file leaves the earlier version readable.
package storage

import (
	"errors"
	"fmt"
	"io"
	"sync"
	"time"
)

// ErrChanged reports that a file is no longer the version that was listed.
var ErrChanged = errors.New("changed while it was being read")

// A Range asks for len(Dst) bytes at Offset.
type Range struct {
	Offset int64
	Dst    []byte
}

// version is what tells one state of a file from the next.
type version struct {
	size     int64
	modified time.Time
	// tag covers what size and time miss: the inode and its change time, or the ETag.
	tag string
}

func (v version) equal(other version) bool {
	return v.size == other.size && v.modified.Equal(other.modified) && v.tag == other.tag
}

// content reads one version of a file. Its callers have checked the bounds.
type content interface {
	read(dst []byte, offset int64) error
	gather(ranges []Range) error
	view(offset, length int64, use func([]byte)) error
	check() error
}

// A File is one version of a local file or an S3 object. It needs no closing:
// the [Store] keeps a bounded number of files open. Its errors give the base
// name only, so they are safe to show to a client.
type File struct {
	folder  *Folder
	name    string
	isLink  bool
	version version
	content content

	findIdentity, findPlace sync.Once
	identity, foundPlace    string
}

// Name returns the base name.
func (f *File) Name() string { return f.name }

// Path returns the full path or URL.
func (f *File) Path() string { return f.folder.volume.join(f.folder.path, f.name) }

// Folder returns the folder in which the file was found.
func (f *File) Folder() *Folder { return f.folder }

// Size returns the length in bytes.
func (f *File) Size() int64 { return f.version.size }

// TotalSize returns the bytes in all the files.
func TotalSize(files []*File) (total int64) {
	for _, file := range files {
		total += file.Size()
	}
	return total
}

// ModTime returns the time of the last write.
func (f *File) ModTime() time.Time { return f.version.modified }

// Remote reports whether each read costs a network round trip.
func (f *File) Remote() bool { return f.folder.volume.remote() }

// Identity names this version of the file. It leaves out the folder, so that
// machines which mount one filesystem in different places agree on it.
func (f *File) Identity() string {
	f.findIdentity.Do(func() {
		f.identity = fmt.Sprintf("%q %d %d %s", f.name, f.version.size, f.version.modified.UnixNano(), f.version.tag)
	})
	return f.identity
}

// Check returns [ErrChanged] if bytes read so far may be of another version.
func (f *File) Check() error { return f.named(f.content.check()) }

// ReadFull fills dst from offset with a positioned read, which suits scans.
func (f *File) ReadFull(dst []byte, offset int64) error {
	if err := f.Holds(offset, int64(len(dst))); err != nil || len(dst) == 0 {
		return err
	}
	return f.named(f.content.read(dst, offset))
}

// ReadAt implements [io.ReaderAt].
func (f *File) ReadAt(dst []byte, offset int64) (int, error) {
	n := min(int64(len(dst)), max(f.Size()-offset, 0))
	if err := f.ReadFull(dst[:n], min(offset, f.Size())); err != nil {
		return 0, err
	}
	if n < int64(len(dst)) {
		return int(n), io.EOF
	}
	return len(dst), nil
}

// Gather fills scattered ranges, through the mapping or with concurrent
// requests, which suits look-ups.
func (f *File) Gather(ranges []Range) error {
	for _, r := range ranges {
		if err := f.Holds(r.Offset, int64(len(r.Dst))); err != nil {
			return err
		}
	}
	return f.named(f.content.gather(ranges))
}

// View lends a range to use, without a copy where the file is mapped. The
// bytes are valid during the call and in its goroutine only. Where the file is
// not mapped they are read into memory, so keep length modest.
func (f *File) View(offset, length int64, use func([]byte) error) error {
	if err := f.Holds(offset, length); err != nil {
		return err
	}
	if length == 0 {
		return use(nil)
	}
	var useErr error
	if err := f.content.view(offset, length, func(data []byte) { useErr = use(data) }); err != nil {
		return f.named(err)
	}
	return useErr
}

// Head returns the first n bytes, or all of a shorter file.
func (f *File) Head(n int) ([]byte, error) {
	head := make([]byte, min(int64(n), f.Size()))
	return head, f.ReadFull(head, 0)
}

// ReadAll returns the whole file, unless it is larger than limit.
func (f *File) ReadAll(limit int64) ([]byte, error) {
	if f.Size() > limit {
		return nil, fmt.Errorf("%s has %d bytes, over the limit of %d for its kind", f.name, f.Size(), limit)
	}
	return f.Head(int(f.Size()))
}

// Holds is the bounds check behind every read: it returns an error with both
// sizes unless the file has length bytes at offset.
func (f *File) Holds(offset, length int64) error {
	if u, ok := f.content.(unreadable); ok {
		return f.named(u.err)
	}
	if offset < 0 || length < 0 || length > f.Size()-offset {
		return fmt.Errorf("%s: need %d bytes at offset %d, but the file has %d in all", f.name, length, offset, f.Size())
	}
	return nil
}

func (f *File) named(err error) error {
	if err == nil {
		return nil
	}
	return f.folder.snapshot.failedRead(f.name, err)
}

// viewCopy is view for content that is not mapped.
func viewCopy(read func([]byte, int64) error, offset, length int64, use func([]byte)) error {
	data := make([]byte, length)
	err := read(data, offset)
	if err == nil {
		use(data)
	}
	return err
}
