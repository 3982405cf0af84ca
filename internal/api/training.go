package api

import "laltweb/internal/query"

func getTraining(rq *request) error {
	if _, err := rq.open(); err != nil {
		return err
	}
	training, err := query.Training(rq.ctx, rq.entry)
	if err != nil {
		return err
	}
	return rq.json(training)
}
