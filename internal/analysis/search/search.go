// Package search finds a run of ids, or text however it was tokenized, with no
// index to build first.
//
// A search has two steps. [Search.Count] scans everything and keeps only how
// many matches each stretch of samples holds. [Result.Hits] then reads again
// the few stretches that one page of matches lies in.
package search

import (
	"errors"
	"fmt"
	"unicode/utf8"

	"laltweb/internal/dataset"
)

// maxQuery is the most bytes or ids in a query.
const maxQuery = 256

// A Query has either Text or IDs.
type Query struct {
	Text       string
	IgnoreCase bool
	IDs        []int64
}

// A pattern is a compiled query. It is shared between goroutines.
type pattern interface {
	newMatcher() matcher
	// reach is how many tokens a match usually spans at most.
	reach() int
	// start returns the first token of a match that ends in the last of ids,
	// before later more that end there too, or -1 if it starts before ids do.
	// opener is the place of the sample's first ordinary token.
	start(ids []int64, opener, later int) int
	// size returns the bytes of memory held.
	size() int64
}

// A Search is a query that is ready to run on one dataset.
type Search struct {
	data    *dataset.Dataset
	pattern pattern
	// key says all that the matches depend on, besides the data.
	key string
	// blockTokens lets tests force fragments.
	blockTokens int64
}

// Check returns an error that says what to change in a query that cannot run.
func (q Query) Check(d *dataset.Dataset) error {
	switch {
	case (q.Text == "") == (len(q.IDs) == 0):
		return errors.New("give either q, the text to find, or ids, a run of token ids")
	case len(q.IDs) > maxQuery:
		return fmt.Errorf("ids has %d values, over the limit of %d", len(q.IDs), maxQuery)
	case len(q.IDs) > 0:
		return nil
	case len(q.Text) > maxQuery:
		return fmt.Errorf("q has %d bytes, over the limit of %d", len(q.Text), maxQuery)
	case !utf8.ValidString(q.Text):
		return errors.New("q is not valid UTF-8; to find part of a character, search by ids")
	case d.Vocabulary == nil:
		return errors.New("searching for text needs a tokenizer, and none was found; search by ids, or start laltweb with --tokenizer")
	case d.Vocabulary.Normalize(q.Text) == "":
		return errors.New("nothing is left of q once the tokenizer has normalized it")
	}
	return nil
}

// New checks and compiles a query.
func New(d *dataset.Dataset, q Query) (*Search, error) {
	if err := q.Check(d); err != nil {
		return nil, err
	}
	s := &Search{data: d}
	if len(q.IDs) > 0 {
		s.pattern, s.key = newIDPattern(q.IDs), fmt.Sprint("ids ", q.IDs)
		return s, nil
	}
	text := d.Vocabulary.Normalize(q.Text)
	compiled, err := newTextPattern(d.Vocabulary, newAutomaton(text, q.IgnoreCase))
	if err != nil {
		return nil, err
	}
	s.pattern, s.key = compiled, fmt.Sprintf("text %q %t %s", text, q.IgnoreCase, d.Vocabulary.Identity())
	return s, nil
}
