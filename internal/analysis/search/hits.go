package search

import (
	"context"
	"slices"

	"laltweb/internal/analysis"
	"laltweb/internal/dataset"
	"laltweb/internal/pool"
)

// A Hit is one match, in the tokens from Start up to End of sample Index.
type Hit struct {
	Index int64 `json:"index"`
	Start int64 `json:"start"`
	End   int64 `json:"end"`
	// These are text, or ids joined by spaces if there is no tokenizer.
	Before string `json:"before"`
	Match  string `json:"match"`
	After  string `json:"after"`
}

// A spot is where a scan saw a match end.
type spot struct {
	sample, last int64
	// later is the number of later matches that end in the same token.
	later int
	// opener is the position of the sample's first ordinary token, or -1.
	opener int64
}

// A lister is the visitor that notes some of the matches in one stretch.
type lister struct {
	search *Search
	part   dataset.Part
	// first is the number, in the dataset, of the shard's first sample.
	first      int64
	skip, take int64
	opener     opener
	spots      []spot
}

func (l *lister) visit(b *dataset.Block, sample int, endings []ending) bool {
	if v := l.search.data.Vocabulary; v != nil {
		l.opener.seek(v, b, sample)
	}
	index, origin := l.first+b.First+int64(sample), b.Offset-int64(b.Starts[sample])
	for _, e := range endings {
		skipped := min(l.skip, int64(e.count))
		l.skip -= skipped
		for later := int(int64(e.count)-skipped) - 1; later >= 0 && l.take > 0; later-- {
			l.spots = append(l.spots, spot{index, origin + int64(e.at), later, l.opener.position})
			l.take--
		}
	}
	return l.take > 0
}

// Hits returns at most limit matches from offset on, in file order, each with
// that many tokens of context on either side.
func (r *Result) Hits(ctx context.Context, offset, limit, contextTokens int64) ([]Hit, error) {
	listers, finders := r.listers(offset, limit), r.search.newFinders(nil)
	err := pool.Parallel(ctx, len(listers), func(worker, i int) error {
		return finders[worker].find(ctx, listers[i].part, listers[i].visit)
	})
	if err != nil {
		return nil, err
	}
	var spots []spot
	for _, l := range listers {
		spots = append(spots, l.spots...)
	}
	hits, q := make([]Hit, 0, len(spots)), quoter{Search: r.search, naming: analysis.NamingOf(r.search.data), context: contextTokens}
	for batch := range slices.Chunk(spots, quotesAtOnce) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if hits, err = q.appendHits(hits, batch); err != nil {
			return nil, err
		}
	}
	return hits, nil
}

// listers divides a page among the stretches that hold it.
func (r *Result) listers(offset, limit int64) (listers []*lister) {
	d := r.search.data
	for shard, stretches := range r.stretches {
		for _, s := range stretches {
			if take := min(limit, s.matches-offset); take > 0 {
				part := dataset.Part{Shard: d.Shards[shard], Run: s.Run}
				listers = append(listers, &lister{search: r.search, part: part, first: d.FirstSample(shard), skip: offset, take: take})
				limit -= take
			}
			offset = max(offset-s.matches, 0)
		}
	}
	return listers
}
