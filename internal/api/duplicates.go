package api

import "laltweb/internal/query"

// groupBytes is about what a group with all its listed members weighs in a reply.
const groupBytes = 4 << 10

func (p *params) similarity() query.Similarity {
	similarity, err := query.ParseSimilarity(p.text("similarity"))
	if err != nil {
		p.reject("%v", err)
	}
	return similarity
}

func listDuplicates(rq *request) error {
	page, similarity := rq.page(), rq.similarity()
	if _, err := rq.open(); err != nil {
		return err
	}
	found, err := query.Duplicates(rq.ctx, rq.entry, similarity, page.offset, page.limit)
	if err == nil {
		err = rq.reserveWithTurn(groupBytes*int64(len(found.Groups)), "give a smaller limit")
	}
	if err != nil {
		return err
	}
	return rq.json(struct {
		listing
		Duplicates int64                  `json:"n_duplicates"`
		GroupCount int64                  `json:"n_groups"`
		Groups     []query.DuplicateGroup `json:"groups"`
	}{rq.listing(page, found.Listed), found.Duplicates, found.Count, found.Groups})
}

func listGroupMembers(rq *request) error {
	index, ok := parseInteger(rq.pathValue("index"))
	if !ok {
		rq.reject("the sample's index is %.60q; give a whole number", rq.pathValue("index"))
	}
	page, similarity, position := rq.page(), rq.similarity(), rq.integer("position", 0, 0, unlimited)
	if _, err := rq.open(); err != nil {
		return err
	}
	members, total, err := query.GroupMembers(rq.ctx, rq.entry, similarity, index, position, page.offset, page.limit)
	if err == nil {
		err = rq.reservePage(page, total)
	}
	if err != nil {
		return err
	}
	return rq.json(struct {
		listing
		query.Members
	}{rq.listing(page, total), members})
}
