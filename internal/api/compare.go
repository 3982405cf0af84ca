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
