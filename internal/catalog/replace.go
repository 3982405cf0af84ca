package catalog

import (
	"errors"
	"slices"
	"time"

	"laltweb/internal/dataset"
	"laltweb/internal/discover"
	"laltweb/internal/format"
	"laltweb/internal/storage"
)

// staleAfter, with a poll before it and one after, stays within the 2 s in which a change must show.
const staleAfter = time.Second

// keepsPlaceOver reports whether e keeps its place although a new search found next.
//
// An entry that is still indexing shards which next also has goes on, so that
// they reach the cache. If every change to one shard restarted the
// indexing, the other shards might never be finished.
func (e *Entry) keepsPlaceOver(next *Entry) bool {
	if e.Revision == next.Revision {
		return !e.worthRetrying()
	}
	if onlyGrew(e.group, next.group) {
		return e.staysOutgrown()
	}
	if isClosed(e.done) || !haveCommonShard(e.group, next.group) {
		return false
	}
	e.outdated.CompareAndSwap(nil, new(time.Now()))
	return true
}

func haveCommonShard(g, other *discover.Group) bool {
	own := make(map[string]bool, len(g.Members))
	for _, m := range g.Members {
		own[m.Identity()] = true
	}
	return slices.ContainsFunc(other.Members, func(m format.Member) bool { return own[m.Identity()] })
}

// tooOld returns an error if the entry has stayed too long to be served.
func (e *Entry) tooOld() error {
	if since := e.outdated.Load(); since != nil && time.Since(*since) > staleAfter {
		return changed(e.Name)
	}
	return nil
}

// worthRetrying reports whether opening the dataset again may go better.
func (e *Entry) worthRetrying() bool {
	if !isClosed(e.done) {
		return false
	}
	transient := storage.IsTransient(e.err) ||
		e.data != nil && slices.ContainsFunc(e.data.Shards, func(s *dataset.Shard) bool { return s.Unreachable })
	superseded := e.outdated.Load() != nil || e.outgrown.Load() != nil
	return superseded || errors.Is(e.err, storage.ErrChanged) || transient && time.Since(e.finishedAt) > retryAfter
}
