// Package analysis has what the questions about a whole dataset share. Each
// question is a package below it, and reads the data through package scan.
package analysis

// An Unanswerable error says why the data allows no exact answer.
type Unanswerable string

func (why Unanswerable) Error() string { return string(why) }

// A TokenCount is how often an id occurs.
type TokenCount struct{ ID, Count int64 }
