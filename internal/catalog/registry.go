package catalog

import (
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/zeebo/xxh3"

	"laltweb/internal/discover"
	"laltweb/internal/jobs"
	"laltweb/internal/storage"
)

// A Version is one revision of a dataset or of a tensor file. When the files
// change, the catalog makes a new one, and work on the old one ends with
// [storage.ErrChanged].
type Version struct {
	Name     string
	Revision string
	// Scope holds the jobs on this revision.
	Scope *jobs.Scope
}

func (v *Version) version() *Version { return v }

// revisionOf spells a hash of files and settings as users see it.
func revisionOf(hash *xxh3.Hasher) string { return fmt.Sprintf("%016x", hash.Sum64())[:12] }

// changed is the error that ends work on an old revision.
func changed(name string) error { return fmt.Errorf("%s %w", name, storage.ErrChanged) }

// versioned is what a registry holds.
type versioned[T any] interface {
	comparable
	version() *Version
	// keepsPlaceOver reports whether the receiver stays, although a new search found next.
	keepsPlaceOver(next T) bool
	// start begins any background work, once the version has its scope.
	start()
}

// A registry has the current version of each name. Reading it takes no lock.
type registry[T versioned[T]] struct{ current atomic.Pointer[contents[T]] }

type contents[T any] struct {
	byName map[string]T
	sorted []T
}

func (r *registry[T]) contents() contents[T] {
	if current := r.current.Load(); current != nil {
		return *current
	}
	return contents[T]{}
}

func (r *registry[T]) lookup(name string) T { return r.contents().byName[name] }

func (r *registry[T]) all() []T { return r.contents().sorted }

// replace makes found the registry's contents. It starts the versions that are
// new, ends those that they replace, and returns the names that are gone.
func (r *registry[T]) replace(c *Catalog, found []T) (removed []string) {
	slices.SortFunc(found, func(a, b T) int { return discover.CompareNaturally(a.version().Name, b.version().Name) })
	old, next := r.contents().byName, make(map[string]T, len(found))
	for i, item := range found {
		v := item.version()
		if current, ok := old[v.Name]; ok && current.keepsPlaceOver(item) {
			found[i] = current
		} else {
			v.Scope = c.jobs.NewScope(c.lifetime)
			item.start()
		}
		next[v.Name] = found[i]
	}
	r.current.Store(&contents[T]{byName: next, sorted: found})
	for name, item := range old {
		successor, ok := next[name]
		if successor != item {
			item.version().Scope.End(changed(name))
		}
		if !ok {
			removed = append(removed, name)
		}
	}
	return removed
}
