package storage

import (
	"bufio"
	"errors"
	"os"
	"path/filepath"
	"time"
)

// A folderBackend keeps entries in a folder that many processes may share.
type folderBackend struct {
	folder string
	volume *localVolume
}

func (s folderBackend) path(name string) string { return filepath.Join(s.folder, name) }

func (s folderBackend) load(name string, buffer []byte) ([]byte, error) {
	file, err := s.volume.handles.openFile(s.path(name))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	stat, err := statOf(file)
	if err != nil {
		return nil, err
	}
	s.touch(name)
	return readEntry(file, stat.size, buffer)
}

// touch records a use of the entry, since trimming goes by last use.
func (s folderBackend) touch(name string) { _ = os.Chtimes(s.path(name), time.Time{}, time.Now()) }

// save does not sync: an entry that a crash tears fails its checksum.
func (s folderBackend) save(name string, pieces [][]byte) error {
	if err := os.MkdirAll(s.folder, 0o700); err != nil {
		return err
	}
	file, err := withDescriptor(s.volume.handles, func() (*os.File, error) { return os.CreateTemp(s.folder, name+".*.tmp") })
	if err != nil {
		return err
	}
	out := bufio.NewWriter(file)
	for _, piece := range pieces {
		_, _ = out.Write(piece) // Flush reports the error.
	}
	if err = errors.Join(out.Flush(), file.Close()); err == nil {
		err = os.Rename(file.Name(), s.path(name))
	}
	if err != nil {
		_ = os.Remove(file.Name())
	}
	return err
}

func (s folderBackend) names() (names []string) {
	listing, _ := os.ReadDir(s.folder)
	for _, e := range listing {
		names = append(names, e.Name())
	}
	return names
}

func (s folderBackend) inventory() (files []entry) {
	listing, _ := os.ReadDir(s.folder)
	for _, e := range listing {
		if info, err := e.Info(); err == nil && info.Mode().IsRegular() {
			files = append(files, entry{name: e.Name(), listed: &version{size: info.Size(), modified: info.ModTime()}})
		}
	}
	return files
}

func (s folderBackend) remove(name string) error { return os.Remove(s.path(name)) }
