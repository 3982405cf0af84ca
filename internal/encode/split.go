package encode

import (
	"errors"
	"fmt"
	"strings"

	"laltweb/internal/encode/pattern"
	"laltweb/internal/vocab"
)

// A finder returns the first match in text, which is never empty. Where there is none, both are len(text).
type finder func(text string) (start, end int)

func newFinder(p vocab.Pattern) (finder, error) {
	if p.Regex != "" {
		compiled, err := pattern.Compile(p.Regex)
		if err != nil {
			return nil, fmt.Errorf("the pattern %.60q cannot be used: %w", p.Regex, err)
		}
		return compiled.Find, nil
	}
	if p.String == "" {
		return nil, errors.New("the pattern is empty")
	}
	return func(text string) (start, end int) {
		if start = strings.Index(text, p.String); start < 0 {
			return len(text), len(text)
		}
		return start, start + len(p.String)
	}, nil
}

// A splitter divides a text into delimiters, which are the matches, and the stretches between them.
type splitter struct {
	find finder
	// invert swaps the two roles.
	invert bool
	// removes is set if delimiters are dropped.
	removes bool
	// joins reports whether two neighbours stay in one word, given which of them are delimiters.
	joins func(left, right bool) bool
}

func newSplitter(p vocab.Pattern, behavior string, invert bool) (*splitter, error) {
	find, err := newFinder(p)
	s := &splitter{find: find, invert: invert, removes: behavior == "Removed"}
	switch behavior {
	case "Isolated", "Removed":
	case "Contiguous":
		s.joins = func(left, right bool) bool { return left == right }
	case "MergedWithPrevious":
		s.joins = func(left, right bool) bool { return !left && right }
	case "MergedWithNext":
		s.joins = func(left, right bool) bool { return left && !right }
	default:
		return nil, fmt.Errorf("the behavior %.40q is not implemented", behavior)
	}
	return s, err
}

func (s *splitter) append(words []string, text string, _ position) []string {
	wordStart, wasDelimiter := 0, false
	add := func(start, end int, isDelimiter bool) {
		switch {
		case start == end:
			return
		case s.removes && isDelimiter:
		case s.joins != nil && start > 0 && s.joins(wasDelimiter, isDelimiter):
			words[len(words)-1] = text[wordStart:end]
		default:
			words, wordStart = append(words, text[start:end]), start
		}
		wasDelimiter = isDelimiter
	}
	for at := 0; at < len(text); {
		start, end := s.find(text[at:])
		add(at, at+start, s.invert)
		add(at+start, at+end, !s.invert)
		at += end
	}
	return words
}
