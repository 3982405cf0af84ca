package search

import (
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"

	"laltweb/internal/analysis"
	"laltweb/internal/dataset"
)

const (
	// quotesAtOnce is how many hits have their tokens read together.
	quotesAtOnce = 256
	// margin is read beyond the context, to finish a character that its edge cuts.
	margin = utf8.UTFMax - 1
	// maxReach bounds a match that is drawn out by tokens with no bytes.
	maxReach = 1 << 16
	// MaxMatchedTokens is how many tokens of a regular expression's matches a page shows, shared evenly.
	MaxMatchedTokens = 2 << 20
)

// A quoter reads the tokens around matches, to show them and to find where a literal's start.
type quoter struct {
	*Search
	naming  analysis.Naming
	context int64
	// longest is the most tokens that are shown of a regular expression's match.
	longest int64
	reader  dataset.Reader
}

func (q *quoter) appendHits(hits []Hit, places []place) ([]Hit, error) {
	reach := int64(1)
	if l, ok := q.pattern.(literal); ok {
		reach = int64(l.reach())
	}
	for ; reach <= maxReach; reach *= 4 {
		windows := make([]dataset.Sample, len(places))
		for i, p := range places {
			windows[i] = q.window(p, reach)
		}
		if err := cmp.Or(q.reader.Read(windows, dataset.Extras{}), q.reader.Check()); err != nil {
			return nil, err
		}
		for _, window := range windows {
			p := places[0]
			if p.start == unknownStart && !q.findStart(&p, window, reach) {
				break
			}
			hits, places = append(hits, q.quote(window, p)), places[1:]
		}
		if len(places) == 0 {
			return hits, nil
		}
	}
	return nil, fmt.Errorf("a match in sample %d spans over %d tokens, nearly all without bytes, and is too long to show", places[0].sample, maxReach/4)
}

// window returns the tokens to read for a match. One with an unknown start is taken to span reach tokens.
func (q *quoter) window(p place, reach int64) dataset.Sample {
	start, end := p.start, q.shownEnd(p)
	if start == unknownStart {
		start = end - reach
	}
	from := max(start-q.context-margin, 0)
	return q.data.Find(p.sample, from, end+q.context+margin-from)
}

func (q *quoter) shownEnd(p place) int64 {
	if _, ok := q.pattern.(literal); ok {
		return p.end
	}
	return min(p.end, p.start+q.longest)
}

// findStart fails if the literal's match spans more than reach tokens.
func (q *quoter) findStart(p *place, window dataset.Sample, reach int64) bool {
	from := max(p.end-reach, window.Start)
	start := q.pattern.(literal).start(window.Tokens[from-window.Start:p.end-window.Start], int(p.firstOrdinary-from), p.later)
	p.start = from + int64(start)
	return start >= 0
}

func (q *quoter) quote(window dataset.Sample, p place) Hit {
	ids, start, end := window.Tokens, int(p.start-window.Start), int(q.shownEnd(p)-window.Start)
	var before, match, after strings.Builder
	// sideOf returns where a run of tokens is shown. A run that overlaps the match is shown with it.
	sideOf := func(lo, hi int) *strings.Builder {
		switch {
		case hi <= start-int(q.context) || lo >= end+int(q.context):
			return nil
		case hi <= start:
			return &before
		case lo >= end:
			return &after
		}
		return &match
	}
	if v := q.data.Vocabulary; v != nil {
		var at int
		for span := range v.Spans(ids, p.firstOrdinary >= window.Start) {
			if side := sideOf(at, at+span.N); side != nil {
				side.Write(span.Text)
			}
			at += span.N
		}
	} else {
		for at, id := range ids {
			if side := sideOf(at, at+1); side != nil {
				if side.Len() > 0 {
					side.WriteByte(' ')
				}
				side.WriteString(q.naming.Digits(id))
			}
		}
	}
	hit := Hit{Index: p.sample, Start: p.start, End: p.end, Before: before.String(), Match: match.String()}
	if hit.Truncated = q.shownEnd(p) < p.end; !hit.Truncated {
		hit.After = after.String()
	}
	return hit
}
