package api

import (
	"math"

	"laltweb/internal/query"
)

func getPacking(rq *request) error {
	seqLen := rq.required("seq_len", 1, math.MaxInt32)
	if _, err := rq.open(); err != nil {
		return err
	}
	packings, err := query.Pack(rq.ctx, rq.entry, seqLen)
	if err != nil {
		return err
	}
	return rq.json(packings)
}
