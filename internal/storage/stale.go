package storage

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"sync/atomic"
)

// Stale reports whether anything looked at has changed since. It asks the
// filesystem each time, which unlike change events also works over a network.
// Buckets are asked only if remote is set, since each listing costs money.
func (s *Snapshot) Stale(ctx context.Context, remote bool) bool {
	s.mu.Lock()
	folders, missing := slices.Collect(maps.Values(s.folders)), slices.Collect(maps.Keys(s.missing))
	s.mu.Unlock()

	for _, path := range missing {
		if vol, err := s.store.volumeOf(path); err == nil && (remote || !vol.remote()) {
			if _, _, err := vol.locate(ctx, path); err == nil {
				return true
			}
		}
	}
	var stale atomic.Bool
	folders = slices.DeleteFunc(folders, func(f *Folder) bool { return !remote && f.volume.remote() })
	eachFolder(folders, func(f *Folder) {
		if !stale.Load() && f.stale(ctx) {
			stale.Store(true)
		}
	})
	return stale.Load()
}

func (f *Folder) stale(ctx context.Context) bool {
	f.mu.Lock()
	listed, before, denied, watches := f.listed, f.listing, errors.Is(f.err, fs.ErrPermission), maps.Clone(f.watches)
	f.mu.Unlock()
	if !listed {
		return false
	}
	now, changed, err := f.listAgain(ctx, before)
	stillDenied := denied && errors.Is(err, fs.ErrPermission)
	if isExhaustion(err) || err != nil && f.volume.remote() && !stillDenied {
		return false // An outage is not a change.
	}
	for file, watch := range watches {
		e, _ := find(now, file.name)
		changed = changed || watch.sees(ctx, file, e)
	}
	return changed
}

// listAgain returns the folder's entries, and whether their names differ from before.
// It does not read a folder whose tag is the same, so that unrelated files cost an idle server nothing.
func (f *Folder) listAgain(ctx context.Context, before []entry) (now []entry, changed bool, err error) {
	tag := f.volume.listingTag(f.path)
	f.mu.Lock()
	unchanged := tag != "" && tag == f.listingTag
	f.mu.Unlock()
	if unchanged {
		return before, false, nil
	}
	now, err = f.volume.list(ctx, f.path)
	changed = !slices.EqualFunc(before, now, func(a, b entry) bool { return a.name == b.name && a.isFolder == b.isFolder })
	// What a link leads to can change without a trace in the link's folder.
	if err == nil && !changed && !slices.ContainsFunc(now, func(e entry) bool { return e.isLink }) {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.listingTag = tag
	}
	return now, changed, err
}
