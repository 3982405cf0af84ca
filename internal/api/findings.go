package api

import "laltweb/internal/query"

func getFindings(rq *request) error {
	if _, err := rq.open(); err != nil {
		return err
	}
	report, err := query.Findings(rq.ctx, rq.entry)
	if err != nil {
		return err
	}
	return rq.jsonOnce(rq.entry.Tag(), func() any { return report })
}
