package storage

import (
	"context"
	"io"
	"io/fs"
	"path"
	"strconv"

	"github.com/zeebo/xxh3"
)

// Mount returns the top folder of fsys, such as an embedded one, under a name.
// Its files must implement [io.ReaderAt], and must not change.
func (s *Snapshot) Mount(name string, fsys fs.FS) *Folder {
	return s.folder(memoryVolume{name: name, fsys: fsys}, name)
}

// memoryVolume's paths start with its name.
type memoryVolume struct {
	name string
	fsys fs.FS
}

func (m memoryVolume) inner(outer string) string {
	if len(outer) < len(m.name) || outer[:len(m.name)] != m.name {
		return ""
	}
	return path.Join(".", outer[len(m.name):])
}

func (m memoryVolume) locate(_ context.Context, name string) (string, bool, error) {
	info, err := fs.Stat(m.fsys, m.inner(name))
	return name, err == nil && info.IsDir(), err
}

func (m memoryVolume) list(_ context.Context, folder string) ([]entry, error) {
	found, err := fs.ReadDir(m.fsys, m.inner(folder))
	entries := make([]entry, len(found))
	for i, e := range found {
		entries[i] = entry{name: e.Name(), isFolder: e.IsDir()}
	}
	return entries, err
}

func (m memoryVolume) stat(_ context.Context, folder string, e entry) (version, error) {
	data, err := fs.ReadFile(m.fsys, m.inner(m.join(folder, e.name)))
	return version{size: int64(len(data)), tag: strconv.FormatUint(xxh3.Hash(data), 16)}, err
}

func (m memoryVolume) open(ctx context.Context, folder string, e entry) (version, content, error) {
	current, err := m.stat(ctx, folder, e)
	if err != nil {
		return version{}, nil, err
	}
	file, err := m.fsys.Open(m.inner(m.join(folder, e.name)))
	if err != nil {
		return version{}, nil, err
	}
	return current, memoryContent{file.(io.ReaderAt)}, nil
}

func (memoryVolume) listingTag(string) string { return "" }

func (memoryVolume) place(*File) string { return "" }

func (memoryVolume) join(folder, name string) string { return path.Join(folder, name) }

func (m memoryVolume) split(name string) (folder, base string) {
	if name == m.name {
		return name, name
	}
	return path.Dir(name), path.Base(name)
}

func (memoryVolume) resolve(name string) (string, error) { return name, nil }
func (memoryVolume) remote() bool                        { return false }

type memoryContent struct{ file io.ReaderAt }

func (m memoryContent) read(dst []byte, offset int64) error {
	if n, err := m.file.ReadAt(dst, offset); n < len(dst) {
		return err
	}
	return nil
}

func (m memoryContent) gather(ranges []Range) error {
	for _, r := range ranges {
		if err := m.read(r.Dst, r.Offset); err != nil {
			return err
		}
	}
	return nil
}

func (m memoryContent) view(offset, length int64, use func([]byte)) error {
	return viewCopy(m.read, offset, length, use)
}

func (memoryContent) check() error { return nil }
