package api

import (
	"cmp"

	"laltweb/internal/analysis/measure"
	"laltweb/internal/query"
)

const (
	maxBins    = 10_000
	maxMapBins = 2_000
)

func getHistogram(rq *request) error {
	bins, logarithmic := int(rq.integer("bins", 50, 1, maxBins)), choice(&rq.params, "scale", "linear", "log") == "log"
	of := rq.text("of")
	subset, err := rq.openSubset(rq.filter())
	if err != nil {
		return err
	}
	if of != "" && of != "length" {
		histogram, err := subset.Histogram(rq.ctx, of, bins, logarithmic)
		if err == nil {
			err = rq.reserveItems(int64(bins))
		}
		if err != nil {
			return err
		}
		return rq.json(histogram)
	}
	lengths, err := subset.Lengths(rq.ctx)
	if err == nil {
		err = rq.reserveItems(int64(bins))
	}
	if err != nil {
		return err
	}
	tag := rq.entry.Tag() + subset.Tag()
	return rq.jsonOnce(tag, func() any { return lengths.Histogram(bins, logarithmic) })
}

func listGroups(rq *request) error {
	page, by := rq.page(), cmp.Or(rq.text("by"), "shard")
	subset, err := rq.openSubset(rq.filter(), query.FindingsTag(rq.entry))
	if err != nil {
		return err
	}
	groups, err := subset.Groups(rq.ctx, by)
	if err != nil {
		return err
	}
	total := int64(len(groups.List))
	if err := rq.reservePage(page, total); err != nil {
		return err
	}
	from, to := page.of(total)
	return rq.json(struct {
		listing
		Groups  []*measure.Group `json:"groups"`
		Skipped []string         `json:"skipped"`
	}{rq.listing(page, total), groups.List[from:to], groups.Skipped})
}

func getMap(rq *request) error {
	bins := rq.integer("bins", 200, 1, maxMapBins)
	if _, err := rq.open(query.FindingsTag(rq.entry)); err != nil {
		return err
	}
	stretches, err := query.MapOf(rq.ctx, rq.entry, bins)
	if err == nil {
		err = rq.reserveItems(bins)
	}
	if err != nil {
		return err
	}
	return rq.json(stretches)
}
