package api

import (
	"strconv"
)

const maxLimit = 10_000

// A page is the part of a list that a request asks for.
type page struct{ offset, limit int64 }

func (p *params) page() page {
	return page{offset: p.integer("offset", 0, 0, unlimited-2*maxLimit), limit: p.integer("limit", 100, 0, maxLimit)}
}

// of returns the bounds of the page in a list of total items.
func (p page) of(total int64) (from, to int64) {
	return min(p.offset, total), min(p.offset+p.limit, total)
}

// reservePage is [request.reserveItems] for a page of a list of total items.
func (rq *request) reservePage(p page, total int64) error {
	from, to := p.of(total)
	return rq.reserveItems(to - from)
}

// A listing is what every list's reply starts with.
type listing struct {
	Total int64   `json:"total"`
	Next  *string `json:"next"`
}

func (rq *request) listing(p page, total int64) listing {
	if _, to := p.of(total); to < total && p.limit > 0 {
		return listing{Total: total, Next: rq.urlAt(to)}
	}
	return listing{Total: total}
}

// urlAt returns the request's URL with another offset, relative to itself.
func (rq *request) urlAt(offset int64) *string {
	values, _ := parseQuery(rq.URL.RawQuery) // A body's parameters are sent again in the next body.
	values.Del(keyParameter)
	values.Set("offset", strconv.FormatInt(offset, 10))
	return new("?" + values.Encode())
}
