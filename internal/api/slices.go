package api

import (
	"bufio"
	"fmt"
	"math"
	"mime"
	"net/http"
	"strconv"
	"strings"

	"laltweb/internal/catalog"
	"laltweb/internal/export"
	"laltweb/internal/npy"
	"laltweb/internal/query"
	"laltweb/internal/tensor"
)

func getTensorValues(rq *request, f *catalog.TensorFile) error {
	asNPY := choice(&rq.params, "format", "json", "npy") == "npy"
	highest := int64(tensor.MaxValues)
	if asNPY {
		highest = unlimited // It is ignored.
	}
	limit := rq.integer("limit", 1000, 0, highest)
	slice, t, err := rq.openSlice(f, rq.boolean("transpose", false))
	if err != nil {
		return err
	} else if asNPY {
		return rq.streamNPY(slice, t.Name)
	}
	if err := rq.reserveValues(min(limit, slice.Count())); err != nil {
		return err
	}
	preview, err := slice.Preview(rq.ctx, limit)
	if err == nil {
		err = rq.takeTurnFor(min(limit, slice.Count()) * valueBytes)
	}
	if err != nil {
		return err
	}
	out := rq.beginSlice(slice, preview.BytesRead)
	fmt.Fprintf(out, `"truncated":%t,"values":[`, limit < slice.Count())
	export.WriteElements(out, preview.Values)
	fmt.Fprintln(out, "]}")
	return out.Flush()
}

func (rq *request) streamNPY(slice query.Slice, name string) error {
	if err := slice.Verify(); err != nil {
		return err
	}
	release, err := rq.admitDownload()
	if err != nil {
		return err
	}
	defer release()
	header := rq.w.Header()
	header["Content-Type"], header["Content-Length"] = binaryType, []string{strconv.FormatInt(npy.Size(slice.Selection), 10)}
	filename := strings.Trim(strings.NewReplacer("/", ".", `\`, ".").Replace(name)+".npy", ".")
	header.Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": filename}))
	if rq.Method == http.MethodHead {
		rq.w.WriteHeader(http.StatusOK)
		return nil
	}
	return npy.Write(rq.Context(), &rq.w, slice.Selection)
}

func reduceTensor(rq *request, f *catalog.TensorFile) error {
	ops, err := tensor.ParseOps(rq.list("op"))
	if err != nil {
		rq.reject("%v", err)
	}
	var axis *int
	if rq.has("axis") {
		axis = new(int(rq.integer("axis", 0, math.MinInt32, math.MaxInt32)))
	}
	slice, _, err := rq.openSlice(f, rq.boolean("transpose", false))
	if err != nil {
		return err
	}
	cells := int64(1)
	if axis != nil {
		if cells, err = slice.CountAlong(*axis, len(ops)); err != nil {
			return err
		}
	}
	if err := rq.reserveValues(cells * int64(len(ops))); err != nil {
		return err
	}
	folded, err := slice.Fold(rq.ctx, ops, axis)
	if err == nil {
		err = rq.takeTurnFor(cells * int64(len(ops)) * valueBytes)
	}
	if err != nil {
		return err
	}

	opening, closing := "", ""
	if axis != nil {
		opening, closing = "[", "]"
	}
	out, before := rq.beginSlice(slice, folded.BytesRead), `"results":{`
	for _, op := range ops {
		fmt.Fprintf(out, "%s%q:%s", before, op, opening)
		if values, exists := folded.Results[op]; exists {
			export.WriteElements(out, values)
		} else {
			fmt.Fprint(out, strings.TrimSuffix(strings.Repeat("null,", int(cells)), ","))
		}
		before = closing + ","
	}
	fmt.Fprintln(out, closing+"}}")
	return out.Flush()
}

// valueBytes is about what one value of a tensor weighs in a reply.
const valueBytes = 16

// reserveValues waits for the memory of so many values.
func (rq *request) reserveValues(count int64) error {
	return rq.reserve(valueBytes*count, "ask for fewer values")
}

// beginSlice starts a JSON reply with what is said of any slice. The rest is
// streamed, as its text is many times the size of its values.
func (rq *request) beginSlice(slice query.Slice, bytesRead int64) *bufio.Writer {
	rq.w.Header()["Content-Type"] = jsonType
	out := bufio.NewWriterSize(&rq.w, 32<<10)
	shape := strings.ReplaceAll(fmt.Sprint(slice.Shape()), " ", ",")
	fmt.Fprintf(out, `{"shape":%s,"count":%d,"bytes_read":%d,`, shape, slice.Count(), bytesRead)
	return out
}
