package api

import (
	"laltweb/internal/analysis"
	"laltweb/internal/analysis/search"
	"laltweb/internal/analysis/search/regex"
	"laltweb/internal/query"
)

const (
	maxContext = 512
	// maxQuoted bounds the context of a whole page, which as text weighs several times its ids.
	maxQuoted = 2 << 20
	// usualMatchTokens is what a hit's own text is taken to weigh, where the query does not tell.
	usualMatchTokens = 16
)

type searchReply struct {
	Total      *int64       `json:"total"`
	Next       *string      `json:"next"`
	Count      *int64       `json:"count"`
	Samples    *int64       `json:"n_samples"`
	Hits       []search.Hit `json:"hits"`
	NextTokens []tokenCount `json:"next_tokens"`
}

// expression returns the regular expression that is given, as such or by a pattern's name.
func (p *params) expression() string {
	expression, name := p.raw("regex"), p.text("pattern")
	if name == "" {
		return expression
	}
	named, err := regex.ParseName(name)
	if err != nil {
		p.reject("%v", err)
	} else if expression != "" {
		p.reject("give regex or pattern, not both; within a regex, %s stands for the pattern", named)
	}
	return named
}

func searchDataset(rq *request) error {
	page, ids := rq.page(), rq.list("ids")
	wanted := query.SearchRequest{
		Query:  search.Query{Text: rq.raw("q"), Regex: rq.expression(), IgnoreCase: rq.boolean("ignore_case", false)},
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
	if wanted.IDs == nil {
		quoted += page.limit * max(int64(len(wanted.Text)), usualMatchTokens)
	}
	if err := rq.reserve(32*quoted, "give a smaller limit or context"); err != nil {
		return err
	}
	found, err := query.Search(rq.ctx, rq.entry, wanted)
	if err == nil {
		err = rq.reserveItems(int64(len(found.Hits)))
	}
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
