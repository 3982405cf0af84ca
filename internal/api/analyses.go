package api

import (
	"encoding/json"
	"math"
	"slices"
	"strings"

	"laltweb/internal/analysis"
)

// findingCode reads a parameter that names a check, if it is given.
func (p *params) findingCode(name string) string {
	code := strings.ToLower(p.text(name))
	if code != "" && !slices.Contains(analysis.Codes(), code) {
		p.reject("%s is %.60q; give one of %v", name, code, analysis.Codes())
	}
	return code
}

func getFindings(rq *request) error {
	if _, err := rq.open(); err != nil {
		return err
	}
	report, err := rq.entry.Findings(rq.ctx)
	if err != nil {
		return err
	}
	return rq.jsonOnce(rq.entry.Tag(), func() any { return report })
}

func listDuplicates(rq *request) error {
	page := rq.page()
	d, err := rq.open()
	if err != nil {
		return err
	}
	found, err := rq.entry.Duplicates(rq.ctx)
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

type sharedSample struct {
	Index      int64 `json:"index"`
	OtherIndex int64 `json:"other_index"`
}

type shiftedToken struct {
	ID         json.Number `json:"id"`
	Piece      *string     `json:"piece"`
	Count      int64       `json:"count"`
	OtherCount int64       `json:"other_count"`
	Shift      float64     `json:"shift"`
}

func compareDatasets(rq *request) error {
	if err := rq.done(); err != nil {
		return err
	}
	other, err := rq.lookup(rq.pathValue("other"))
	if err != nil {
		return err
	}
	found, err := rq.entry.Compare(rq.ctx, other)
	if err != nil {
		return err
	}
	if _, err := rq.open(other.Tag()); err != nil {
		return err
	}
	reply := struct {
		Shared     int64          `json:"n_shared"`
		Examples   []sharedSample `json:"examples"`
		Divergence *float64       `json:"js_divergence"`
		Shifted    []shiftedToken `json:"shifted_tokens"`
	}{Shared: found.Shared, Examples: []sharedSample{}, Shifted: []shiftedToken{}}
	if !math.IsNaN(found.Divergence) {
		reply.Divergence = &found.Divergence
	}
	for _, pair := range found.Pairs {
		reply.Examples = append(reply.Examples, sharedSample{pair.Sample, pair.Other})
	}
	for _, s := range found.Shifts {
		reply.Shifted = append(reply.Shifted, shiftedToken{idNumber(found.Naming, s.ID), pieceOf(found.Naming, s.ID), s.Count, s.OtherCount, s.Shift})
	}
	return rq.json(reply)
}
