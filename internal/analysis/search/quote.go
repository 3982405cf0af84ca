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
)

// A quoter reads the tokens around spots, to find where their matches start and to show them.
type quoter struct {
	*Search
	naming  analysis.Naming
	context int64
	reader  dataset.Reader
}

func (q *quoter) appendHits(hits []Hit, spots []spot) ([]Hit, error) {
	for reach := int64(q.pattern.reach()); reach <= maxReach; reach *= 4 {
		windows := make([]dataset.Sample, len(spots))
		for i, s := range spots {
			from := max(s.last+1-reach-q.context-margin, 0)
			windows[i] = q.data.Find(s.sample, from, s.last+1+q.context+margin-from)
		}
		if err := cmp.Or(q.reader.Read(windows, dataset.Extras{}), q.reader.Check()); err != nil {
			return nil, err
		}
		for _, window := range windows {
			hit, ok := q.quote(window, spots[0], reach)
			if !ok {
				break
			}
			hits, spots = append(hits, hit), spots[1:]
		}
		if len(spots) == 0 {
			return hits, nil
		}
	}
	return nil, fmt.Errorf("a match in sample %d spans over %d tokens, nearly all without bytes, and is too long to show", spots[0].sample, maxReach/4)
}

// quote fails if the match spans more than reach tokens.
func (q *quoter) quote(window dataset.Sample, s spot, reach int64) (hit Hit, ok bool) {
	ids, end := window.Tokens, int(s.last+1-window.Start)
	from, opener := max(end-int(reach), 0), int(s.opener-window.Start)
	start := q.pattern.start(ids[from:end], opener-from, s.later)
	if start < 0 {
		return hit, false
	}
	start += from

	var before, match, after strings.Builder
	// sideOf returns where a run of tokens is shown. One that overlaps the match is shown with it.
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
		for span := range v.Spans(ids, opener >= 0) {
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
	return Hit{s.sample, window.Start + int64(start), s.last + 1, before.String(), match.String(), after.String()}, true
}
