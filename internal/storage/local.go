package storage

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// localVolume is the machine's filesystem, network mounts included.
type localVolume struct {
	handles handlePool
}

func (*localVolume) locate(_ context.Context, path string) (string, bool, error) {
	info, err := os.Stat(path)
	if err != nil {
		return "", false, err
	}
	if !info.IsDir() && !info.Mode().IsRegular() {
		return "", false, errors.New("a pipe or a device cannot be read in place; save it to a file first")
	}
	absolute, err := filepath.Abs(path)
	return absolute, info.IsDir(), err
}

func (*localVolume) list(_ context.Context, folder string) ([]entry, error) {
	found, err := os.ReadDir(folder)
	entries := make([]entry, 0, len(found))
	for _, e := range found {
		mode := e.Type()
		if mode&fs.ModeSymlink != 0 {
			mode = 0 // A broken link is listed as a file, so that opening it says what is wrong.
			if target, err := os.Stat(filepath.Join(folder, e.Name())); err == nil {
				mode = target.Mode()
			}
		}
		if mode.IsDir() || mode.IsRegular() {
			entries = append(entries, entry{name: e.Name(), isFolder: mode.IsDir()})
		}
	}
	return entries, err
}

// stat opens the file, because NFS answers a plain stat from a cache that may
// be a minute old, and revalidates on open.
func (*localVolume) stat(_ context.Context, folder string, e entry) (version, error) {
	file, err := os.OpenFile(filepath.Join(folder, e.name), openFlags, 0)
	if err != nil {
		return version{}, err
	}
	defer file.Close()
	current, err := stampOf(file)
	return current.version(), err
}

func (v *localVolume) open(_ context.Context, path string, listed version) content {
	return v.handles.fileAt(path, listed)
}

func (*localVolume) join(folder, name string) string { return filepath.Join(folder, name) }

func (*localVolume) split(path string) (folder, name string) {
	return filepath.Dir(path), filepath.Base(path)
}

func (*localVolume) resolve(path string) (string, error) { return filepath.EvalSymlinks(path) }

func (*localVolume) remote() bool { return false }
