package api

import (
	"encoding/json"
	"strconv"

	"laltweb/internal/dataset"
	"laltweb/internal/export"
	"laltweb/internal/query"
)

// A view is how much of each sample a request wants.
type view struct {
	start, maxLen int64
	include       export.Include
}

func (p *params) view() view {
	return view{maxLen: p.integer("max_len", unlimited, 0, unlimited), include: p.include()}
}

func (p *params) include() export.Include {
	include, err := export.ParseInclude(p.list("include"))
	if err != nil {
		p.reject("%v", err)
	}
	return include
}

func getSample(rq *request) error {
	index, ok := parseInteger(rq.pathValue("index"))
	if !ok {
		rq.reject("the sample's index is %.60q; give a whole number", rq.pathValue("index"))
	}
	v := rq.view()
	v.start, v.maxLen = rq.integer("start", 0, 0, unlimited), min(v.maxLen, maxIDs)
	d, err := rq.open()
	if err != nil {
		return err
	}
	return rq.sendSamples(d, []int64{index}, v, "", "\n")
}

func listSamples(rq *request) error {
	page, v := rq.page(), rq.view()
	filter, order := rq.filter(), query.Order(rq.text("sort"))
	subset, err := rq.openSubset(filter)
	if err != nil {
		return err
	}
	indices, err := subset.Page(rq.ctx, order, page.offset, page.limit)
	if err != nil {
		return err
	}
	return rq.sendSampleList(subset.Data, indices, v, rq.listing(page, subset.Len()))
}

// sendSampleList replies with head's members, and the samples as one more.
func (rq *request) sendSampleList(d *dataset.Dataset, indices []int64, v view, head any) error {
	members, err := json.Marshal(head)
	if err != nil {
		return err
	}
	return rq.sendSamples(d, indices, v, string(members[:len(members)-1])+`,"samples":[`, "]}\n")
}

// sendSamples replies with the samples' objects between opening and closing.
func (rq *request) sendSamples(d *dataset.Dataset, indices []int64, v view, opening, closing string) error {
	if err := v.include.Check(d); err != nil {
		return badValue("%v", err)
	}
	ws := rq.server.newWorkspace()
	defer ws.release()
	total, _, err := ws.find(d, indices, v)
	if err == nil {
		err = ws.read(rq.Context(), total, v.include.Extras())
	}
	if err != nil {
		return err
	}

	header, out := rq.w.Header(), &ws.encoder
	header["Content-Type"] = jsonType
	out.Reset(&rq.w)
	out.Raw(opening)
	if err := out.Samples(rq.Context(), d, ws.samples, v.include, nil); err != nil {
		return err
	}
	if out.Raw(closing); rq.w.status == 0 {
		header["Content-Length"] = []string{strconv.Itoa(out.Buffered())}
	}
	return out.Flush()
}
