package api

import (
	"laltweb/internal/analysis"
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
	NextTokens []tokenCount `json:"next_tokens"`
}

func searchDataset(rq *request) error {
	page, ids := rq.page(), rq.list("ids")
	wanted := catalog.SearchRequest{
		Query:  search.Query{Text: rq.raw("q"), IgnoreCase: rq.boolean("ignore_case", false)},
		Offset: page.offset, Limit: page.limit, Context: rq.integer("context", 16, 0, maxContext), Count: rq.boolean("count", true),
	}
	d, err := rq.open()
	if err != nil {
		return err
	}
	naming := analysis.NamingOf(d)
	if wanted.IDs, err = tokenIDs(ids, naming); err != nil {
		return err
	}
	if err := wanted.Check(d); err != nil {
		return badValue("%v", err)
	}
	found, err := rq.entry.Search(rq.ctx, wanted)
	if err != nil {
		return err
	}

	reply := searchReply{Next: rq.listing(page, found.Matches).Next, Hits: found.Hits, NextTokens: []tokenCount{}}
	if wanted.Count {
		reply.Total, reply.Count, reply.Samples = &found.Matches, &found.Matches, &found.Samples
	}
	for _, next := range found.NextTokens {
		reply.NextTokens = append(reply.NextTokens, tokenCount{idNumber(naming, next.ID), pieceOf(naming, next.ID), next.Count})
	}
	return rq.json(reply)
}
