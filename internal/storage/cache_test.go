package storage_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"

	"laltweb/internal/storage"
	"laltweb/internal/storage/storagetest"
)

func openCache(t *testing.T, dir string, limit int64) *storage.Cache {
	t.Helper()
	cache, err := storage.NewStore().OpenCache(t.Context(), dir, limit)
	must(t, err)
	return cache
}

func entryFiles(t *testing.T, dir string) []string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(dir, "*.laltweb"))
	must(t, err)
	return paths
}

func TestCacheReturnsAnEntryWholeOrNotAtAll(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new")
	cache, want := openCache(t, dir, 0), [][]byte{[]byte("abc"), {}, []byte("12345678")}
	cache.Put("key", want...)
	if got, ok := cache.Get("key"); !ok || !slices.EqualFunc(got, want, bytes.Equal) {
		t.Fatalf("got %q", got)
	}
	if info, _ := os.Stat(dir); info.Mode().Perm() != 0o700 && runtime.GOOS != "windows" {
		t.Errorf("the folder's mode is %v", info.Mode())
	}

	path := entryFiles(t, dir)[0]
	whole, err := os.ReadFile(path)
	must(t, err)
	for i := range whole {
		flipped := slices.Clone(whole)
		flipped[i] ^= 1
		for _, corrupt := range [][]byte{whole[:i], flipped} {
			must(t, os.WriteFile(path, corrupt, 0o600))
			if got, ok := cache.Get("key"); ok {
				t.Errorf("damage at byte %d gives %q", i, got)
			}
		}
	}

	must(t, os.Remove(path))
	cache.Put("other", []byte("x"))
	must(t, os.Rename(entryFiles(t, dir)[0], path))
	if _, ok := cache.Get("key"); ok {
		t.Error("another key's entry is accepted")
	}
}

func TestUnwritableCacheOnlyReportsIt(t *testing.T) {
	cache := openCache(t, storagetest.Folder(t, map[string][]byte{"file": nil}).File("file").Path(), 0)
	cache.Put("key", []byte("x"))
	if _, ok := cache.Get("key"); ok || cache.Err() == nil {
		t.Errorf("found: %v, error: %v", ok, cache.Err())
	}
}

func TestCacheTrimsOnlyItsOwnOldestFiles(t *testing.T) {
	dir := t.TempDir()
	abandoned := "0123456789abcdef0123456789abcdef.laltweb.77.tmp"
	storagetest.Write(t, dir, map[string][]byte{"notes.laltweb.txt": make([]byte, 50_000), abandoned: nil})
	cache := openCache(t, dir, 10_000)
	for i := range 30 {
		paths, _ := filepath.Glob(filepath.Join(dir, "*"))
		for _, path := range paths {
			info, _ := os.Stat(path)
			must(t, os.Chtimes(path, time.Time{}, info.ModTime().Add(-time.Hour)))
		}
		cache.Get("0")
		cache.Put(fmt.Sprint(i), make([]byte, 976)) // 1,000 bytes with its framing
	}
	for key, want := range map[string]bool{"0": true, "1": false, "29": true} {
		if _, ok := cache.Get(key); ok != want {
			t.Errorf("entry %s is there: %v", key, ok)
		}
	}
	_, foreignErr := os.Stat(filepath.Join(dir, "notes.laltweb.txt"))
	if _, err := os.Stat(filepath.Join(dir, abandoned)); err == nil || foreignErr != nil || len(entryFiles(t, dir)) > 10 {
		t.Errorf("%d entries; the abandoned file: %v; the user's: %v", len(entryFiles(t, dir)), err, foreignErr)
	}
}

func TestCacheSharedByWriters(t *testing.T) {
	dir := t.TempDir()
	var writers sync.WaitGroup
	for writer := range 4 {
		cache := openCache(t, dir, 0)
		writers.Go(func() {
			for range 30 {
				cache.Put("key", bytes.Repeat([]byte{byte(writer)}, 20_000))
				if got, ok := cache.Get("key"); ok && bytes.Count(got[0], got[0][:1]) != 20_000 || !ok && runtime.GOOS != "windows" {
					t.Error("the entry is missing or mixed")
				}
			}
		})
	}
	writers.Wait()
}

func FuzzCacheEntry(f *testing.F) {
	f.Add([]byte("laltweb\x02\x00\x00\x00\x00\x00\x00\x00\x00"), []byte("value"))
	f.Fuzz(func(t *testing.T, stored, value []byte) {
		dir := t.TempDir()
		cache := openCache(t, dir, 0)
		cache.Put("key", value)
		must(t, os.WriteFile(entryFiles(t, dir)[0], stored, 0o600))
		if got, ok := cache.Get("key"); ok && (len(got) != 1 || !bytes.Equal(got[0], value)) {
			t.Errorf("got %q", got)
		}
	})
}

func TestReplacedVersionLeavesTheCache(t *testing.T) {
	data, dir := t.TempDir(), t.TempDir()
	storagetest.Write(t, data, map[string][]byte{"a/train.bin": {1}, "b/train.bin": {1}})
	path, running := filepath.Join(data, "a", "train.bin"), openCache(t, dir, 0)
	store := func(cache *storage.Cache, path string) *storage.Cache {
		file, _ := storagetest.Locate(t, path)
		scoped := cache.For([]*storage.File{file})
		scoped.Put("index "+file.Identity(), []byte("x"))
		scoped.Put("scan", []byte("y"))
		return scoped
	}
	namesake := store(running, filepath.Join(data, "b", "train.bin"))
	store(running, path)

	storagetest.Append(t, path, []byte{2})
	store(running, path)
	must(t, os.WriteFile(path+".new", []byte{1, 2, 3}, 0o600))
	must(t, os.Rename(path+".new", path))
	latest := store(openCache(t, dir, 0), path) // Another process stores this version.

	_, hasLatest := latest.Get("scan")
	if _, hasNamesake := namesake.Get("scan"); !hasLatest || !hasNamesake || len(entryFiles(t, dir)) != 4 {
		t.Errorf("%d entries; the latest version's: %t; another folder's: %t", len(entryFiles(t, dir)), hasLatest, hasNamesake)
	}
}

func TestMappedEntriesOutliveTheirFiles(t *testing.T) {
	dir, want := t.TempDir(), noise(8<<20)
	cache := openCache(t, dir, 0)
	cache.Put("key", []byte("abc"), want)
	for range 20 {
		sections, mapping, ok := cache.Map("key")
		if mapping != nil {
			must(t, os.Remove(entryFiles(t, dir)[0]))
		}
		if !ok || !bytes.Equal(sections[1], want) {
			t.Fatalf("the entry differs; it is mapped: %t", mapping != nil)
		}
		if runtime.KeepAlive(mapping); mapping != nil {
			return
		}
	}
	t.Skip("nothing is mapped from this filesystem")
}
