package catalog

import (
	"time"

	"laltweb/internal/discover"
)

// A version whose files were only appended to can still be read, so it stays while it
// owes an answer. Otherwise no scan that is slower than the appends would ever finish.

const (
	// askingTime is how long an outgrown version takes on work that prolongs its stay.
	askingTime = time.Minute
	// servedPerIndexed keeps a growing dataset ready for most of the time, however slow it is to index.
	servedPerIndexed = 3
)

// staysOutgrown reports whether e keeps its place although its files have been appended to.
func (e *Entry) staysOutgrown() bool {
	e.outgrown.CompareAndSwap(nil, new(time.Now()))
	if !isClosed(e.done) {
		return true
	} else if e.err != nil {
		return false
	}
	since := *e.outgrown.Load()
	if e.finishedAt.After(since) {
		since = e.finishedAt
	}
	return time.Since(e.finishedAt) < min(servedPerIndexed*e.took, askingTime) || e.Scope.Owes(since.Add(askingTime))
}

// onlyGrew reports whether next has all of a group's files, some of them appended to and the rest unchanged.
func onlyGrew(g, next *discover.Group) (grew bool) {
	identities := map[string]string{}
	for _, m := range next.Members {
		for _, file := range m.Files {
			identities[file.Path()] = file.Identity()
		}
	}
	for _, m := range g.Members {
		for _, file := range m.Files {
			identity, listed := identities[file.Path()]
			if identity == file.Identity() {
				continue
			}
			if grew = listed && file.Grew(); !grew {
				return false
			}
		}
	}
	return grew
}
