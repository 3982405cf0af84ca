package api

import (
	"strings"

	"laltweb/internal/query"
)

var filterParameters = query.FilterParameters()

// filter reads the parameters that choose samples.
func (p *params) filter() query.Filter {
	var values query.Values
	for _, parameter := range filterParameters {
		if given, ok := p.filterValues(parameter); ok {
			if values == nil {
				values = query.Values{}
			}
			values[parameter.Name] = given
		}
	}
	if values == nil {
		return query.Filter{}
	}
	filter, err := query.ParseFilter(values)
	if err != nil {
		p.reject("%v", err)
	}
	return filter
}

func (p *params) filterValues(parameter query.Parameter) (values []string, given bool) {
	switch parameter.Form {
	case query.Switch:
		return nil, p.boolean(parameter.Name, false)
	case query.List, query.SampleNumbers:
		values = p.list(parameter.Name)
	case query.Repeated:
		values = p.repeated(parameter.Name)
	default:
		if value := p.raw(parameter.Name); value != "" {
			values = []string{value}
		}
	}
	return values, values != nil
}

// openSubset is [request.open] for an answer about the samples that a filter keeps.
func (rq *request) openSubset(filter query.Filter, otherTags ...string) (query.Subset, error) {
	if err := rq.openFiltered(filter, otherTags...); err != nil {
		return query.Subset{}, err
	}
	return filter.Apply(rq.ctx, rq.entry)
}

// openFiltered is [request.open] for an answer that also depends on the datasets that a filter names.
func (rq *request) openFiltered(filter query.Filter, otherTags ...string) error {
	if _, err := rq.openUntagged(); err != nil {
		return err
	}
	tag, err := filter.Tag(rq.ctx, rq.entry)
	if err != nil {
		return err
	}
	return rq.unlessCached(rq.entry.Tag() + tag + strings.Join(otherTags, " "))
}
