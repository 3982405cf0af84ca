package api

import (
	"cmp"
	"encoding/json"

	"laltweb/internal/catalog"
	"laltweb/internal/dataset"
	"laltweb/internal/export"
	"laltweb/internal/query"
)

func getStep(rq *request, run *catalog.Run) error {
	number, ok := query.ParseInteger(rq.pathValue("step"))
	if !ok {
		rq.reject("the step is %.60q; give a whole number", rq.pathValue("step"))
	}
	view, pad, format := rq.stepView(), rq.padding(), choice(&rq.params, "format", "json", "npy", "npz")
	if format != "json" {
		view.Include, view.Findings = export.Include{}, false
	}
	replay, err := rq.openReplay(run)
	if err != nil {
		return err
	}
	step, err := replay.Step(rq.ctx, number, view)
	if err != nil {
		return err
	} else if format == "json" {
		return rq.sendStep(step)
	}
	read := func(_ *workspace, extras dataset.Extras) ([]dataset.Sample, error) {
		return step.Samples(rq.Context(), extras)
	}
	return rq.sendArrays(unreadRows{step.Datasets(), int64(len(step.Rows)), step.Tokens, step.Longest, read}, pad, format)
}

// stepView differs from other lists in giving all the rows unless there is a limit, as a step is one thing.
func (p *params) stepView() query.StepView {
	page := p.page()
	if !p.has("limit") {
		page.limit = maxIDs
	}
	view := query.StepView{
		MaxLen: p.integer("max_len", unlimited, 0, unlimited), Offset: min(page.offset, maxIDs), Limit: page.limit,
		UnusualFirst: choice(p, "sort", "trainer", "unusual") == "unusual",
	}
	if err := view.ParseInclude(p.list("include")); err != nil {
		p.reject("%v", err)
	}
	return view
}

func (rq *request) sendStep(step *query.Step) error {
	head, err := json.Marshal(rq.listing(page{step.Offset, step.Limit}, step.Total))
	if err = cmp.Or(err, checkReplySize(step.Tokens)); err != nil {
		return err
	} else if err := rq.reserveToRead(step.Sources[0].Data, step.Memory()); err != nil {
		return err
	}
	ws := rq.workspace()
	defer rq.recycle(ws)
	rq.w.Header()["Content-Type"] = jsonType
	ws.encoder.Reset(&rq.w)
	if err := step.Encode(rq.Context(), &ws.encoder, string(head[1:len(head)-1])+","); err != nil {
		return err
	}
	rq.w.beforeLastWrite()
	return ws.encoder.Flush()
}
