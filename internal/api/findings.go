package api

import "laltweb/internal/query"

func getFindings(rq *request) error {
	others := query.FindingsTag(rq.entry)
	if _, err := rq.open(others); err != nil {
		return err
	}
	report, err := query.Findings(rq.ctx, rq.entry)
	if err != nil {
		return err
	}
	return rq.jsonOnce(rq.entry.Tag()+others, func() any { return report })
}
