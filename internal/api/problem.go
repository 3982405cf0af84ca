package api

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"laltweb/internal/analysis"
	"laltweb/internal/jobs"
	"laltweb/internal/query"
	"laltweb/internal/storage"
)

// statusClientGone is nginx's code for a request that its client gave up. Only logs and metrics see it.
const statusClientGone = 499

// A problem is an error reply, as RFC 9457 has it.
type problem struct {
	Type   string `json:"type"`
	Title  string `json:"title"`
	Status int    `json:"status"`
	Code   string `json:"code"`
	Detail string `json:"detail"`
}

func (p *problem) Error() string { return p.Detail }

func newProblem(status int, code, detail string, args ...any) *problem {
	return &problem{"about:blank", http.StatusText(status), status, code, fmt.Sprintf(detail, args...)}
}

func badValue(detail string, args ...any) error {
	return newProblem(http.StatusBadRequest, "invalid_parameter", detail, args...)
}

func overLimit(detail string, args ...any) error {
	return newProblem(http.StatusBadRequest, "over_limit", detail, args...)
}

func notFound(what, detail string, args ...any) error {
	return newProblem(http.StatusNotFound, what+"_not_found", detail, args...)
}

func unavailable(code, detail string, args ...any) *problem {
	return newProblem(http.StatusServiceUnavailable, code, detail, args...)
}

// problemOf takes any error that is not the client's or passing to be the data's.
func problemOf(err error) *problem {
	if p, ok := errors.AsType[*problem](err); ok {
		return p
	}
	if _, ok := errors.AsType[query.NoSuchSample](err); ok {
		return newProblem(http.StatusNotFound, "sample_not_found", "%v", err)
	}
	if _, ok := errors.AsType[query.Invalid](err); ok {
		return newProblem(http.StatusBadRequest, "invalid_parameter", "%v", err)
	}
	if _, ok := errors.AsType[analysis.Unanswerable](err); ok {
		return newProblem(http.StatusUnprocessableEntity, "unanswerable", "%v", err)
	}
	switch {
	case errors.Is(err, storage.ErrChanged):
		return unavailable("file_changed", "%v; ask again", err)
	case errors.Is(err, jobs.ErrBusy):
		return unavailable("busy", "%v; ask again", err)
	case errors.Is(err, context.Canceled):
		return unavailable("cancelled", "the work was stopped; ask again")
	case storage.IsTransient(err):
		return unavailable("storage_unavailable", "%v; ask again", err)
	}
	return newProblem(http.StatusUnprocessableEntity, "unreadable_data", "%v", err)
}

// fail answers a request whose handler returned err before sending anything.
func (rq *request) fail(err error) {
	header := rq.w.Header()
	if errors.Is(err, errNotModified) {
		rq.w.WriteHeader(http.StatusNotModified)
		return
	}
	for _, meantForSuccess := range []string{"Etag", "X-Seed", "Content-Disposition"} {
		delete(header, meantForSuccess)
	}
	header.Set("Cache-Control", "no-store")
	if pending, ok := errors.AsType[*jobs.Pending](err); ok {
		body, _ := marshal(pending)
		_ = rq.send(http.StatusAccepted, jsonType, body)
		return
	}
	p := problemOf(err)
	if p.Status == http.StatusServiceUnavailable {
		header.Set("Retry-After", "1")
	}
	body, _ := marshal(p)
	_ = rq.send(p.Status, []string{"application/problem+json"}, body)
	if rq.Context().Err() != nil {
		rq.w.status = statusClientGone
	}
}
