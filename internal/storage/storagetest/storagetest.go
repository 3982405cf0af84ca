// Package storagetest hands tests their files as storage values.
package storagetest

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"laltweb/internal/storage"
)

// Write puts files, keyed by slash-separated path, in dir.
func Write(tb testing.TB, dir string, files map[string][]byte) {
	tb.Helper()
	for name, data := range files {
		path := filepath.Join(dir, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			tb.Fatal(err)
		}
		if err := os.WriteFile(path, data, 0o600); err != nil {
			tb.Fatal(err)
		}
	}
}

// Append adds data to the end of a file.
func Append(tb testing.TB, path string, data []byte) {
	tb.Helper()
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err == nil {
		_, err = file.Write(data)
		err = errors.Join(err, file.Close())
	}
	if err != nil {
		tb.Fatal(err)
	}
}

// Folder writes files to a temporary folder and returns it.
func Folder(tb testing.TB, files map[string][]byte) *storage.Folder {
	tb.Helper()
	dir := tb.TempDir()
	Write(tb, dir, files)
	_, folder := Locate(tb, dir)
	return folder
}

// Locate returns the file or the folder at path.
func Locate(tb testing.TB, path string) (*storage.File, *storage.Folder) {
	tb.Helper()
	store := storage.NewStore()
	tb.Cleanup(store.Close)
	file, folder, err := store.Snapshot(tb.Context()).Locate(path)
	if err != nil {
		tb.Fatal(err)
	}
	return file, folder
}

// Corpus returns a path inside the folder of real files that LALTWEB_CORPUS
// names, and skips the test when there is none.
func Corpus(tb testing.TB, relative string) string {
	tb.Helper()
	root := os.Getenv("LALTWEB_CORPUS")
	if root == "" {
		tb.Skip("LALTWEB_CORPUS is not set")
	}
	return filepath.Join(root, filepath.FromSlash(relative))
}

// Memory returns a folder of files that never touch the disk, for tests that
// try thousands of inputs.
func Memory(tb testing.TB, files map[string][]byte) *storage.Folder {
	tb.Helper()
	fsys := fstest.MapFS{}
	for name, data := range files {
		fsys[name] = &fstest.MapFile{Data: data}
	}
	return storage.NewStore().Snapshot(tb.Context()).Mount("memory", fsys)
}
