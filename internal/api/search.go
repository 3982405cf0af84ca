package api

import (
	"laltweb/internal/analysis"
	"laltweb/internal/analysis/search"
	"laltweb/internal/query"
)

const (
	maxContext = 512
	// maxQuoted bounds the context of a whole page, which as text weighs several times its ids.
	maxQuoted = 2 << 20
)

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
	wanted := query.SearchRequest{
		Query:  search.Query{Text: rq.raw("q"), IgnoreCase: rq.boolean("ignore_case", false)},
		Offset: page.offset, Limit: page.limit, Context: rq.integer("context", 16, 0, maxContext), Count: rq.boolean("count", true),
	}
	quoted := page.limit * 2 * wanted.Context
	if quoted > maxQuoted {
		return overLimit("%d hits would quote %d tokens, over the limit of %d; give a smaller limit or context", page.limit, quoted, maxQuoted)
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
	ws := rq.server.newWorkspace()
	defer ws.release()
	if err := ws.reserve(rq.Context(), 4*quoted, "give a smaller limit or context"); err != nil {
		return err
	}
	found, err := query.Search(rq.ctx, rq.entry, wanted)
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
