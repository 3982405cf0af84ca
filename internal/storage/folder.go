package storage

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// A Folder is a directory, or a prefix in a bucket, as a [Snapshot] saw it.
// One that cannot be listed looks empty.
type Folder struct {
	snapshot *Snapshot
	volume   volume
	path     string
	// localStat is for a folder of the local volume, which it asks once for all its files.
	localStat func() (fileStat, error)

	mu      sync.Mutex
	listed  bool
	listing []entry
	// byLower has the names with capital letters, by their lower case.
	byLower map[string]string
	err     error
	// listingTag is the volume's tag for listing, or empty.
	listingTag string
	// files has a function for each file that was asked for, which looks at it once.
	files   map[string]func() *File
	watches map[*File]watch
}

// Path returns the full path or URL.
func (f *Folder) Path() string { return f.path }

// Name returns the last element of the path.
func (f *Folder) Name() string {
	_, name := f.volume.split(f.path)
	return name
}

// Parent returns the folder above. The top folder is its own parent.
func (f *Folder) Parent() *Folder {
	parent, _ := f.volume.split(f.path)
	return f.snapshot.folder(f.volume, parent)
}

// Sub returns the folder of that name inside this one.
func (f *Folder) Sub(name string) *Folder {
	return f.snapshot.folder(f.volume, f.volume.join(f.path, name))
}

// Err returns the reason why the folder cannot be listed, if it cannot.
func (f *Folder) Err() error {
	f.entries()
	return f.err
}

// Names returns the names of the files, in order.
func (f *Folder) Names() []string {
	var names []string
	for _, e := range f.entries() {
		if !e.isFolder {
			names = append(names, e.name)
		}
	}
	return names
}

// Subfolders returns the folders inside this one, in order.
func (f *Folder) Subfolders() (folders []*Folder) {
	for _, e := range f.entries() {
		if e.isFolder {
			folders = append(folders, f.Sub(e.name))
		}
	}
	return folders
}

// File returns the file of that name, in any letter case, or nil.
func (f *Folder) File(name string) *File {
	e, ok := find(f.entries(), name)
	if !ok {
		e, ok = find(f.listing, strings.ToLower(name))
	}
	if !ok {
		e, ok = find(f.listing, f.byLower[strings.ToLower(name)])
	}
	if !ok && errors.Is(f.err, fs.ErrPermission) {
		// Files may be read by name where they may not be listed, and a missed sidecar would change what the data is taken for.
		if file := f.file(entry{name: name}); file.Holds(0, 0) == nil {
			return file
		}
	}
	if !ok || e.isFolder {
		return nil
	}
	return f.file(e)
}

// Inside returns the file at a slash-separated path that the file from gave. It
// refuses a path that leaves the folder, whether by ".." or by a link. Where
// from is itself a link, as in Hugging Face's cache, others may lead beside its target.
func (f *Folder) Inside(relative string, from *File) (*File, error) {
	if !filepath.IsLocal(relative) {
		return nil, fmt.Errorf("%q is outside the folder %s", relative, f.Name())
	}
	dir, name := path.Split(path.Clean(relative))
	folder := f
	for part := range strings.FieldsFuncSeq(dir, func(r rune) bool { return r == '/' }) {
		folder = folder.Sub(part)
	}
	file := folder.File(name)
	if file == nil {
		return nil, fmt.Errorf("%q: %w", relative, fs.ErrNotExist)
	}
	root, rootErr := f.volume.resolve(f.path)
	target, targetErr := f.volume.resolve(file.Path())
	origin, originErr := f.volume.resolve(from.Path())
	if err := errors.Join(rootErr, targetErr, originErr); err != nil {
		return nil, fmt.Errorf("%q: %w", relative, withoutPath(err))
	} else if filepath.Dir(target) == filepath.Dir(origin) {
		return file, nil
	}
	if within, err := filepath.Rel(root, target); err != nil || !filepath.IsLocal(within) {
		return nil, fmt.Errorf("%q is a link that leads outside the folder %s", relative, f.Name())
	}
	return file, nil
}

func (f *Folder) entries() []entry {
	f.mu.Lock()
	defer f.mu.Unlock()
	if !f.listed {
		f.listing, f.err = askOnce(f.snapshot, f.volume, f.snapshot.listings, f.path, func() ([]entry, error) {
			return f.volume.list(f.snapshot.ctx, f.path)
		})
		if f.err != nil {
			f.err = f.snapshot.failedRead("listing "+f.Name(), withoutPath(f.err))
			f.snapshot.noteFailure(f.volume, f.err)
		}
		f.byLower = map[string]string{}
		for _, e := range f.listing {
			if lower := strings.ToLower(e.name); lower != e.name {
				f.byLower[lower] = e.name
			}
		}
		f.listed = true
	}
	return f.listing
}

func find(listing []entry, name string) (entry, bool) {
	i, ok := slices.BinarySearchFunc(listing, name, func(e entry, name string) int { return strings.Compare(e.name, name) })
	if !ok {
		return entry{name: name}, false
	}
	return listing[i], true
}

// unlisted returns a file that is known to exist, even if the folder may not be listed.
func (f *Folder) unlisted(name string) *File {
	e, _ := find(f.entries(), name)
	return f.file(e)
}

func (f *Folder) file(e entry) *File {
	file := f.unwatched(e)
	file.Watch()
	return file
}

func (f *Folder) unwatched(e entry) *File {
	f.mu.Lock()
	open := f.files[e.name]
	if open == nil {
		open = sync.OnceValue(func() *File { return f.open(e) })
		f.files[e.name] = open
	}
	f.mu.Unlock()
	return open()
}

func (f *Folder) open(e entry) *File {
	file := &File{folder: f, name: e.name, isLink: e.isLink}
	var err error
	if file.version, file.content, err = f.volume.open(f.snapshot.ctx, f.path, e); err != nil {
		file.content = unreadable{err}
		f.snapshot.noteFailure(f.volume, file.named(err))
	}
	return file
}

// unreadable is the content of a file that was listed but cannot be opened.
type unreadable struct{ err error }

func (u unreadable) read([]byte, int64) error              { return u.err }
func (u unreadable) gather([]Range) error                  { return u.err }
func (u unreadable) view(int64, int64, func([]byte)) error { return u.err }
func (u unreadable) check() error                          { return u.err }
