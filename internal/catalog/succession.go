package catalog

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"laltweb/internal/dataset"
	"laltweb/internal/format"
	"laltweb/internal/storage"
)

// staleAfter, with a poll before it and one after, stays within the 2 s in which a change must show.
const staleAfter = time.Second

// keepsPlaceOver reports whether e keeps its place although a new search found next.
//
// While it indexes shards that next also has, it goes on, so that they reach the
// cache. Starting over at each change to a growing shard, they might never.
func (e *Entry) keepsPlaceOver(next *Entry) bool {
	if e.Revision == next.Revision {
		return !e.worthRetrying()
	}
	if isClosed(e.done) || !e.group.sharesShardWith(next.group) {
		return false
	}
	e.outdated.CompareAndSwap(nil, new(time.Now()))
	return true
}

func (g *group) sharesShardWith(other *group) bool {
	own := make(map[string]bool, len(g.members))
	for _, m := range g.members {
		own[m.Identity()] = true
	}
	return slices.ContainsFunc(other.members, func(m format.Member) bool { return own[m.Identity()] })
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
	passing := storage.IsTransient(e.err) ||
		e.data != nil && slices.ContainsFunc(e.data.Shards, func(s *dataset.Shard) bool { return s.Unreachable })
	return e.outdated.Load() != nil || errors.Is(e.err, storage.ErrChanged) || passing && time.Since(e.finishedAt) > retryAfter
}

func (e *Entry) retire() {
	e.cancel(changed(e.Name))
	e.catalog.jobs.forget(e)
}

// changed is what ends work on an old revision of a dataset or a tensor file.
func changed(name string) error { return fmt.Errorf("%s %w", name, storage.ErrChanged) }
