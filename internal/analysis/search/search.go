// Package search finds a run of ids, text or a regular expression, however the
// text was tokenized, with no index to build first.
//
// A search has two steps. [Search.Count] scans everything and keeps only how
// many matches each stretch of samples holds. [Result.Hits] then reads again
// the few stretches that one page of matches lies in.
package search

import (
	"errors"
	"fmt"
	"unicode/utf8"

	"laltweb/internal/analysis/search/regex"
	"laltweb/internal/dataset"
)

const (
	maxIDs       = 256
	maxTextBytes = 4096
)

// A Query has one of Text, Regex and IDs.
type Query struct {
	Text, Regex string
	IgnoreCase  bool
	IDs         []int64
}

// A pattern is a compiled query. It is shared between goroutines.
type pattern interface {
	newMatcher() matcher
	// size returns the bytes of memory held.
	size() int64
}

// A matcher runs a pattern over the blocks of a part, in order, for one goroutine.
type matcher interface {
	count(*dataset.Block, *counter)
	list(*dataset.Block, *lister)
}

// A Search is a query that is ready to run on one dataset.
type Search struct {
	data    *dataset.Dataset
	pattern pattern
	// key says all that the matches depend on, besides the data.
	key string
	// matcherBytes is the most memory that one matcher builds up.
	matcherBytes int64
	// blockTokens lets tests force fragments.
	blockTokens int64
}

// Check returns an error that says what to change in a query that cannot run.
func (q Query) Check(d *dataset.Dataset) error {
	switch {
	case min(len(q.Text), 1)+min(len(q.Regex), 1)+min(len(q.IDs), 1) != 1:
		return errors.New("give either q, the text to find, or regex, a regular expression, or ids, a run of token ids")
	case len(q.IDs) > maxIDs:
		return fmt.Errorf("ids has %d values, over the limit of %d", len(q.IDs), maxIDs)
	case len(q.IDs) > 0:
		return nil
	case len(q.Text) > maxTextBytes:
		return fmt.Errorf("q has %d bytes, over the limit of %d", len(q.Text), maxTextBytes)
	case !utf8.ValidString(q.Text):
		return errors.New("q is not valid UTF-8; to find part of a character, search by ids")
	case d.Vocabulary == nil:
		return errors.New("searching for text needs a tokenizer, and none was found; search by ids, or start laltweb with --tokenizer")
	case q.Regex != "":
		return CheckRegex(q.Regex)
	case d.Vocabulary.Normalize(q.Text) == "":
		return errors.New("nothing is left of q once the tokenizer has normalized it")
	}
	return nil
}

// CheckRegex returns an error that says what is wrong with a regular expression.
func CheckRegex(expression string) error {
	if len(expression) > maxTextBytes {
		return fmt.Errorf("the regular expression has %d bytes, over the limit of %d", len(expression), maxTextBytes)
	}
	if _, err := regex.Compile(expression, false); err != nil {
		return fmt.Errorf("the regular expression cannot be used: %w", err)
	}
	return nil
}

// New checks and compiles a query.
func New(d *dataset.Dataset, q Query) (_ *Search, err error) {
	if err := q.Check(d); err != nil {
		return nil, err
	}
	s, v := &Search{data: d}, d.Vocabulary
	switch {
	case len(q.IDs) > 0:
		s.pattern, s.key = newIDPattern(q.IDs), fmt.Sprint("ids ", q.IDs)
	case q.Regex != "":
		s.pattern, err = newRegexPattern(v, q.Regex, q.IgnoreCase)
		s.key, s.matcherBytes = fmt.Sprintf("regex %q %t %s", q.Regex, q.IgnoreCase, v.Identity()), regexMatcherBytes
	default:
		text := v.Normalize(q.Text)
		if len(text) <= maxTableBytes {
			s.pattern, err = newTextPattern(v, newAutomaton(text, q.IgnoreCase))
		} else {
			s.pattern, err = newLongTextPattern(v, text, q.IgnoreCase)
		}
		s.key = fmt.Sprintf("text %q %t %s", text, q.IgnoreCase, v.Identity())
	}
	if err != nil {
		return nil, err
	}
	return s, nil
}
