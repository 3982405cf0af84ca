package api

import "laltweb/internal/query"

func listDuplicates(rq *request) error {
	page := rq.page()
	d, err := rq.open()
	if err != nil {
		return err
	}
	found, err := query.Duplicates(rq.ctx, rq.entry)
	if err != nil {
		return err
	}
	type group struct {
		Count   int64   `json:"count"`
		Length  int64   `json:"length"`
		Indices []int64 `json:"indices"`
	}
	total, groups := int64(len(found.Groups)), []group{}
	from, to := page.of(total)
	for _, g := range found.Groups[from:to] {
		_, length := d.Span(g.Samples[0])
		groups = append(groups, group{g.Count, length, g.Samples})
	}
	return rq.json(struct {
		listing
		Duplicates int64   `json:"n_duplicates"`
		GroupCount int64   `json:"n_groups"`
		Groups     []group `json:"groups"`
	}{rq.listing(page, total), found.Repeats.Len(), found.GroupCount, groups})
}
