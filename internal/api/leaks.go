package api

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"laltweb/internal/analysis/leaks"
	"laltweb/internal/query"
)

const (
	// listedPlaces is how many of an item's samples a list of items names.
	listedPlaces = 1000
	// leakBytes and placeBytes are what an item and a sample of it weigh in a reply.
	leakBytes, placeBytes = 12 << 10, 128
)

type leakedItem struct {
	Item  int64   `json:"item"`
	Index int64   `json:"index"`
	Score float64 `json:"score"`
	leaks.Excerpt
	Count   int           `json:"n_samples"`
	Samples []leaks.Place `json:"samples"`
}

type leaksReply struct {
	listing
	Count     int64        `json:"n_items"`
	Leaked    int          `json:"n_leaked"`
	TooShort  int64        `json:"n_too_short"`
	Samples   int64        `json:"n_samples"`
	NGram     int          `json:"ngram"`
	Threshold float64      `json:"threshold"`
	Note      *string      `json:"note"`
	Items     []leakedItem `json:"items"`
}

// share returns a number above 0 and at most 1, or 0 if it is not given.
func (p *params) share(name string) float64 {
	text := p.text(name)
	if text == "" {
		return 0
	}
	value, err := query.ParseShare(text)
	if err != nil {
		p.reject("%s %v", name, err)
	}
	return value
}

func listTestSets(rq *request) error {
	if err := rq.done(); err != nil {
		return err
	}
	return rq.json(map[string]any{"others": query.TestSets(rq.entry)})
}

// leaks reads the last parameters, and returns the report on the path's other set.
func (rq *request) leaks() (*query.LeakReport, error) {
	options := leaks.Options{NGram: int(rq.integer("ngram", 0, 1, leaks.MaxNGram)), Threshold: rq.share("threshold")}
	if err := rq.done(); err != nil {
		return nil, err
	}
	set, err := query.FindTestSet(rq.entry, rq.pathValue("other"))
	if err != nil {
		return nil, notFound("dataset", "%v", err)
	}
	tag, err := set.Tag(rq.ctx)
	if err == nil {
		_, err = rq.open(tag)
	}
	if err != nil {
		return nil, err
	}
	return query.Leaks(rq.ctx, rq.entry, set, options)
}

func listLeaks(rq *request) error {
	page := rq.page()
	report, err := rq.leaks()
	if err != nil {
		return err
	}
	total := int64(len(report.Leaks))
	reply := leaksReply{
		listing: rq.listing(page, total), Count: report.Items, Leaked: len(report.Leaks), TooShort: report.TooShort,
		Samples: report.Samples, NGram: report.NGram, Threshold: report.Threshold, Items: []leakedItem{},
	}
	if report.Caveats != nil {
		reply.Note = new(strings.Join(report.Caveats, "; "))
	}
	from, to := page.of(total)
	var bytes int64
	for _, leak := range report.Leaks[from:to] {
		places := report.Places[leak.List]
		item := leakedItem{leak.Item, report.Source.Index(leak.Item), leak.Score, leaks.Excerpt{}, len(places), places[:min(len(places), listedPlaces)]}
		reply.Items, bytes = append(reply.Items, item), bytes+leakBytes+placeBytes*int64(len(item.Samples))
	}
	if err := rq.reserve(bytes, "give a smaller limit"); err != nil {
		return err
	}
	for i, leak := range report.Leaks[from:to] {
		if reply.Items[i].Excerpt, err = report.Source.Text(leak.Item, leak.Part); err != nil {
			return err
		}
	}
	if err := rq.takeTurnFor(bytes); err != nil {
		return err
	}
	return rq.json(reply)
}

func listLeakSamples(rq *request) error {
	page := rq.page()
	report, err := rq.leaks()
	if err != nil {
		return err
	}
	item, err := strconv.ParseInt(rq.pathValue("item"), 10, 64)
	if err != nil || item < 0 || item >= report.Items {
		return notFound("item", "there is no item %.40q; %s has %d", rq.pathValue("item"), rq.pathValue("other"), report.Items)
	}
	places := []leaks.Place{}
	if i, leaked := slices.BinarySearchFunc(report.Leaks, item, func(l leaks.Leak, item int64) int { return cmp.Compare(l.Item, item) }); leaked {
		places = report.Places[report.Leaks[i].List]
	}
	if err := rq.reservePage(page, int64(len(places))); err != nil {
		return err
	}
	from, to := page.of(int64(len(places)))
	return rq.json(struct {
		listing
		Samples []leaks.Place `json:"samples"`
	}{rq.listing(page, int64(len(places))), places[from:to]})
}
