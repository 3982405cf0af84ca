package storage

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
)

// localVolume is the machine's filesystem, network mounts included.
type localVolume struct {
	handles *handlePool
	// mounts has the *mount of each device number that was seen.
	mounts sync.Map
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

func (v *localVolume) list(_ context.Context, folder string) ([]entry, error) {
	found, err := withDescriptor(v.handles, func() ([]os.DirEntry, error) { return os.ReadDir(folder) })
	entries := make([]entry, 0, len(found))
	for _, e := range found {
		mode := e.Type()
		isLink := mode&fs.ModeSymlink != 0
		if isLink {
			mode = 0 // A broken link is listed as a file, so that opening it says what is wrong.
			if target, err := os.Stat(filepath.Join(folder, e.Name())); err == nil {
				mode = target.Mode()
			}
		}
		if mode.IsDir() || mode.IsRegular() {
			entries = append(entries, entry{name: e.Name(), isFolder: mode.IsDir(), isLink: isLink})
		}
	}
	return entries, err
}

// listingTag goes by the folder's times, which change when a name comes or goes.
// A second change within one tick of the clock would leave them as they are.
func (v *localVolume) listingTag(folder string) string {
	stat, err := v.handles.statPath(folder)
	if err != nil || stat.age() < coarseClockTick || !v.mountOf(folder, stat).kind.keepsFolderTimes() {
		return ""
	}
	return fmt.Sprint(stat)
}

func (v *localVolume) stat(_ context.Context, folder string, e entry) (version, error) {
	path := filepath.Join(folder, e.name)
	stat, err := v.handles.statPath(path)
	if err != nil {
		return version{}, err
	}
	return stat.version(v.fileID(path, stat)), nil
}

func (v *localVolume) open(_ context.Context, folder string, e entry) (version, content, error) {
	path := filepath.Join(folder, e.name)
	file, err := v.handles.openFile(path)
	if err != nil {
		return version{}, nil, err
	}
	stat, err := statOf(file)
	if err != nil {
		_ = file.Close()
		return version{}, nil, err
	}
	listed := stat.version(v.fileID(path, stat))
	if shared := v.handles.find(path, listed); shared != nil {
		_ = file.Close()
		return listed, shared, nil
	}
	opened := &localFile{volume: v, path: path, first: stat, listed: listed, growth: watchGrowth(file, stat)}
	opened.keepOrClose(file)
	return listed, opened, nil
}

func (*localVolume) join(folder, name string) string { return filepath.Join(folder, name) }

func (*localVolume) split(path string) (folder, name string) {
	return filepath.Dir(path), filepath.Base(path)
}

func (*localVolume) resolve(path string) (string, error) { return filepath.EvalSymlinks(path) }

func (*localVolume) remote() bool { return false }
