package search

import (
	"context"
	"slices"

	"laltweb/internal/analysis"
	"laltweb/internal/dataset"
	"laltweb/internal/scan"
)

// A Hit is one match, in the tokens from Start up to End of sample Index.
type Hit struct {
	Index int64 `json:"index"`
	Start int64 `json:"start"`
	End   int64 `json:"end"`
	// Before, Match and After are text, or ids joined by spaces if there is no tokenizer.
	Before string `json:"before"`
	Match  string `json:"match"`
	After  string `json:"after"`
	// Truncated says that Match is only the head of a long match. After is then empty.
	Truncated bool `json:"truncated,omitzero"`
}

const unknownStart = -1

// A place is where a scan saw a match.
type place struct {
	// start is unknownStart for a literal.
	sample, start, end int64
	// later is the number of a literal's later matches that end in the same token.
	later int
	// firstOrdinary is the position of the sample's first ordinary token, or -1.
	firstOrdinary int64
}

// A lister notes the places of some of the matches in one stretch.
type lister struct {
	search *Search
	// base is the number, in the dataset, of the shard's first sample.
	base int64
	// skip and take count the matches that are still to be passed over, and then noted.
	skip, take int64
	first      firstOrdinary
	places     []place
}

// addEndings notes the matches of a literal in one sample of a block.
func (l *lister) addEndings(b *dataset.Block, sample int, endings []ending) {
	if v := l.search.data.Vocabulary; v != nil {
		l.first.seek(v, b, sample)
	}
	index, origin := l.base+b.First+int64(sample), b.Offset-int64(b.Starts[sample])
	for _, e := range endings {
		skipped := min(l.skip, int64(e.count))
		l.skip -= skipped
		for later := int(int64(e.count)-skipped) - 1; later >= 0 && l.take > 0; later-- {
			l.places = append(l.places, place{index, unknownStart, origin + int64(e.at) + 1, later, l.first.position})
			l.take--
		}
	}
}

// Hits returns at most limit matches from offset on, in file order, each with
// that many tokens of context on either side.
func (r *Result) Hits(ctx context.Context, offset, limit, contextTokens int64) ([]Hit, error) {
	parts, listers := r.dividePage(offset, limit)
	err := r.search.walk(ctx, parts, nil, func() func(*scan.Task) error {
		m := r.search.pattern.newMatcher()
		return func(task *scan.Task) error {
			l := &listers[task.Index]
			return readWhile(task, func(b *dataset.Block) bool {
				m.list(b, l)
				return l.take > 0
			})
		}
	})
	if err != nil {
		return nil, err
	}
	var places []place
	for _, l := range listers {
		places = append(places, l.places...)
	}
	hits := make([]Hit, 0, len(places))
	q := quoter{Search: r.search, naming: analysis.NamingOf(r.search.data), context: contextTokens, longest: MaxMatchedTokens / max(limit, 1)}
	for batch := range slices.Chunk(places, quotesAtOnce) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if hits, err = q.appendHits(hits, batch); err != nil {
			return nil, err
		}
	}
	return hits, nil
}

// dividePage returns the stretches that hold a page, and a lister for each one's share of it.
func (r *Result) dividePage(offset, limit int64) (parts []scan.Part, listers []lister) {
	d := r.search.data
	for shard, stretches := range r.stretches {
		for _, s := range stretches {
			if take := min(limit, s.matches-offset); take > 0 {
				parts = append(parts, scan.Part{Part: dataset.Part{Shard: d.Shards[shard], Run: s.Run}})
				listers = append(listers, lister{search: r.search, base: d.FirstSample(shard), skip: offset, take: take})
				limit -= take
			}
			offset = max(offset-s.matches, 0)
		}
	}
	return parts, listers
}
