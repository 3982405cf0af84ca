package api

import (
	"encoding/json"

	"laltweb/internal/analysis/search"
	"laltweb/internal/catalog"
)

// maxContext keeps the longest page of hits within maxIDs.
const maxContext = 512

type searchReply struct {
	Total      *int64       `json:"total"`
	Next       *string      `json:"next"`
	Count      *int64       `json:"count"`
	Samples    *int64       `json:"n_samples"`
	Hits       []search.Hit `json:"hits"`
	NextTokens []nextToken  `json:"next_tokens"`
}

type nextToken struct {
	ID    json.Number `json:"id"`
	Piece *string     `json:"piece"`
	Count int64       `json:"count"`
}

func searchDataset(rq *request) error {
	page := rq.page()
	wanted := catalog.SearchRequest{
		Query:  search.Query{Text: rq.raw("q"), IDs: rq.integers("ids"), IgnoreCase: rq.boolean("ignore_case", false)},
		Offset: page.offset, Limit: page.limit, Context: rq.integer("context", 16, 0, maxContext), Count: rq.boolean("count", true),
	}
	d, err := rq.open()
	if err != nil {
		return err
	}
	if err := wanted.Check(d); err != nil {
		return badValue("%v", err)
	}
	found, err := rq.entry.Search(rq.ctx, wanted)
	if err != nil {
		return err
	}

	reply := searchReply{Next: rq.listing(page, found.Matches).Next, Hits: found.Hits, NextTokens: []nextToken{}}
	if wanted.Count {
		reply.Total, reply.Count, reply.Samples = &found.Matches, &found.Matches, &found.Samples
	}
	for _, next := range found.NextTokens {
		token := nextToken{ID: json.Number(found.Digits(next.ID)), Count: next.Count}
		if v := d.Vocabulary; v != nil && next.ID >= 0 && next.ID < int64(v.Size()) {
			token.Piece = new(v.Piece(next.ID))
		}
		reply.NextTokens = append(reply.NextTokens, token)
	}
	return rq.json(reply)
}
