package api

import (
	"encoding/json"
	"math"

	"laltweb/internal/query"
)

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
	page := rq.page()
	if err := rq.done(); err != nil {
		return err
	}
	other, err := rq.lookup(rq.pathValue("other"))
	if err != nil {
		return err
	}
	found, err := query.Compare(rq.ctx, rq.entry, other)
	if err != nil {
		return err
	}
	if _, err := rq.open(other.Tag()); err != nil {
		return err
	}
	total := found.Samples.Len()
	from, to := page.of(total)
	pairs, err := query.SharedPairs(rq.ctx, rq.entry, other, from, to)
	if err == nil {
		err = rq.reservePage(page, total)
	}
	if err != nil {
		return err
	}
	reply := struct {
		Shared     *int64         `json:"n_shared"`
		Examples   []sharedSample `json:"examples"`
		Divergence *float64       `json:"js_divergence"`
		Shifted    []shiftedToken `json:"shifted_tokens"`
		Note       *string        `json:"note"`
		listing
	}{Examples: []sharedSample{}, Shifted: []shiftedToken{}, listing: rq.listing(page, total)}
	if found.Comparable {
		reply.Shared = &total
	}
	if found.Note != "" {
		reply.Note = &found.Note
	}
	if !math.IsNaN(found.Divergence) {
		reply.Divergence = &found.Divergence
	}
	for _, pair := range pairs {
		reply.Examples = append(reply.Examples, sharedSample{pair.Sample, pair.Other})
	}
	for _, s := range found.Shifts {
		reply.Shifted = append(reply.Shifted, shiftedToken{idNumber(found.Naming, s.ID), pieceOf(found.Naming, s.ID), s.Count, s.OtherCount, s.Shift})
	}
	return rq.json(reply)
}
