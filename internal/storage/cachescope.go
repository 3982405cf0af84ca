package storage

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/zeebo/xxh3"
)

// A scope is the start of the names of all entries that were derived from one
// version of some files: a hash of their places, then one of their versions.
// It is empty for entries that belong to no files.
type scope string

// The lengths of the parts of an entry's name, in hexadecimal digits.
const (
	placeDigits = 16
	scopeDigits = 2 * placeDigits
	keyDigits   = 32
)

// For returns the cache for what is derived from these files, such as a shard's.
// Storing an entry there removes the entries of the files' other versions, so a
// file that keeps changing does not fill the cache. Keys must still name the version.
func (c *Cache) For(files []*File) *Cache {
	if c == nil {
		return nil
	}
	var place, version uint64
	for _, file := range files {
		place, version = xxh3.HashStringSeed(file.place(), place), xxh3.HashStringSeed(file.Identity(), version)
	}
	return &Cache{cacheState: c.cacheState, scope: scope(fmt.Sprintf("%016x%016x", place, version))}
}

func (f *File) place() string {
	f.findPlace.Do(func() { f.foundPlace = cmp.Or(f.folder.volume.place(f), f.Identity()) })
	return f.foundPlace
}

func (s scope) entryName(key string) string {
	return fmt.Sprintf("%s%x%s", s, xxh3.HashString128(cacheMagic+key).Bytes(), entrySuffix)
}

// A versionIndex knows the names of the scoped entries: those that were there
// when this process first stored one, and its own.
type versionIndex struct {
	mu      sync.Mutex
	byPlace map[string][]string
}

// removeReplaced notes a new entry, and removes those of the same place and another version.
func (x *versionIndex) removeReplaced(backend cacheBackend, name string) {
	for _, replaced := range x.add(backend, name) {
		_ = backend.remove(replaced) // Without the right to delete, the entry only takes up room.
	}
}

func (x *versionIndex) add(backend cacheBackend, name string) (replaced []string) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.byPlace == nil {
		x.byPlace = map[string][]string{}
		for _, found := range backend.names() {
			if len(found) == scopeDigits+keyDigits+len(entrySuffix) && isOwnFile(found) {
				x.byPlace[found[:placeDigits]] = append(x.byPlace[found[:placeDigits]], found)
			}
		}
	}
	place := name[:placeDigits]
	kept := slices.DeleteFunc(x.byPlace[place], func(other string) bool {
		if !strings.HasPrefix(other, name[:scopeDigits]) {
			replaced = append(replaced, other)
			return true
		}
		return other == name
	})
	x.byPlace[place] = append(kept, name)
	return replaced
}
