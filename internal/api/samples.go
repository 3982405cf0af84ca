package api

import (
	"cmp"
	"encoding/json"
	"strconv"

	"laltweb/internal/export"
	"laltweb/internal/query"
)

// Up to these sizes, a single sample waits for no large reply.
const (
	urgentTokens      = 16 << 10
	urgentColumnBytes = 1 << 20
)

func (p *params) view() query.View {
	return query.View{MaxLen: p.integer("max_len", unlimited, 0, unlimited), Include: p.include()}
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
	v.Start, v.MaxLen = rq.integer("start", 0, 0, unlimited), min(v.MaxLen, maxIDs)
	if _, err := rq.open(); err != nil {
		return err
	}
	return rq.sendSamples([]int64{index}, v, "", "\n")
}

func listSamples(rq *request) error {
	page, v := rq.page(), rq.view()
	filter, order := rq.filter(), query.Order(rq.text("sort"))
	v.Finding = rq.findingCode()
	subset, err := rq.openSubset(filter)
	if err == nil {
		err = rq.reserveIndices(min(page.limit, subset.Len()))
	}
	if err != nil {
		return err
	}
	indices, err := subset.Page(rq.ctx, order, page.offset, page.limit)
	if err != nil {
		return err
	}
	return rq.sendSampleList(indices, v, rq.listing(page, subset.Len()))
}

// sendSampleList replies with head's members, and the samples as one more.
func (rq *request) sendSampleList(indices []int64, v query.View, head any) error {
	members, err := json.Marshal(head)
	if err != nil {
		return err
	}
	return rq.sendSamples(indices, v, string(members[:len(members)-1])+`,"samples":[`, "]}\n")
}

// lookUp is [query.ListSamples], in a turn if the list is long.
func (rq *request) lookUp(indices []int64, v query.View) (query.SampleList, error) {
	if v.NeedsScan() {
		rq.turn.give()
	} else if err := rq.takeTurnFor(int64(len(indices)) * itemBytes); err != nil {
		return query.SampleList{}, err
	}
	return query.ListSamples(rq.ctx, rq.entry, indices, v)
}

// sendSamples replies with the samples' objects between opening and closing.
func (rq *request) sendSamples(indices []int64, v query.View, opening, closing string) error {
	list, err := rq.lookUp(indices, v)
	if err = cmp.Or(err, checkReplySize(list.Tokens)); err != nil {
		return err
	}
	chunk := chunkMemory()
	if len(indices) == 1 && list.Tokens <= urgentTokens && list.ColumnBytes <= urgentColumnBytes {
		err = rq.goAhead(&list)
	} else {
		err = rq.reserveToRead(list.Data, list.Memory(chunk))
	}
	if err != nil {
		return err
	}
	ws := rq.workspace()
	defer rq.recycle(ws)

	header, out := rq.w.Header(), &ws.encoder
	header["Content-Type"] = jsonType
	out.Reset(&rq.w)
	out.Raw(opening)
	if err := list.Encode(rq.Context(), out, &ws.Buffers, chunk); err != nil {
		return err
	}
	if out.Raw(closing); rq.w.status == 0 {
		header["Content-Length"] = []string{strconv.Itoa(out.Buffered())}
	}
	rq.w.beforeLastWrite()
	return out.Flush()
}
