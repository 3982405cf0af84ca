package api

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"laltweb/internal/catalog"
	"laltweb/internal/query"
	"laltweb/internal/tensor"
)

type tensorFileReply struct {
	Name     string  `json:"name"`
	Format   string  `json:"format"`
	Revision string  `json:"revision"`
	Tensors  *int    `json:"n_tensors"`
	Bytes    int64   `json:"bytes"`
	Problem  *string `json:"problem"`
}

type tensorReply struct {
	ID      int64   `json:"id"`
	Name    string  `json:"name"`
	DType   string  `json:"dtype"`
	Shape   []int64 `json:"shape"`
	Storage string  `json:"storage"`
	Bytes   int64   `json:"bytes"`
	Problem *string `json:"problem,omitempty"`
}

func textOf(err error) *string {
	if err == nil {
		return nil
	}
	return new(err.Error())
}

func listTensorFiles(rq *request) error {
	if err := rq.done(); err != nil {
		return err
	}
	files := []tensorFileReply{}
	var tag strings.Builder
	for _, f := range rq.server.catalog.TensorFiles() {
		file := tensorFileReply{Name: f.Name, Format: f.Format, Revision: f.Revision, Bytes: f.Bytes(), Problem: textOf(f.Problem())}
		if f.Listable() {
			file.Tensors = new(len(f.Tensors))
		}
		files = append(files, file)
		fmt.Fprintln(&tag, f.Name, f.Revision)
	}
	if err := rq.unlessCached(tag.String()); err != nil {
		return err
	}
	return rq.json(map[string]any{"files": files})
}

// onTensorFile is [onDataset] for a file of tensors.
func onTensorFile(h func(*request, *catalog.TensorFile) error) handler {
	find := func(rq *request) (*catalog.TensorFile, string, error) {
		name := rq.pathValue("file")
		if f := rq.server.catalog.LookupTensors(name); f != nil {
			return f, f.Revision, nil
		}
		return nil, "", notFound("tensor_file", "there is no tensor file %q; /api/v1/tensors lists them, with their extensions", name)
	}
	return onRevision(find, (*catalog.Catalog).ReloadTensors, func(rq *request, f *catalog.TensorFile) error {
		err := h(rq, f)
		if bad, ok := errors.AsType[tensor.RequestError](err); ok {
			return badValue("%v", bad)
		}
		return err
	})
}

func listTensors(rq *request, f *catalog.TensorFile) error {
	page := rq.page()
	if err := rq.done(); err != nil {
		return err
	}
	if err := f.Check(); err != nil {
		return err
	} else if !f.Listable() {
		return f.Damage
	}
	if err := rq.unlessCached(f.Revision); err != nil {
		return err
	}
	reply := struct {
		listing
		Tensors []tensorReply `json:"tensors"`
	}{rq.listing(page, int64(len(f.Tensors))), []tensorReply{}}
	for id, to := page.of(reply.Total); id < to; id++ {
		t := f.Tensors[id]
		item := tensorReply{id, t.Name, t.TypeName(), append([]int64{}, t.Shape...), "embedded", t.Size(), textOf(t.Problem())}
		if t.External {
			item.Storage = "external"
		}
		reply.Tensors = append(reply.Tensors, item)
	}
	return rq.json(reply)
}

// openSlice reads the parameters that choose a tensor and a part of it, after
// all others. Like [request.open], it may find that the client has the answer.
func (rq *request) openSlice(f *catalog.TensorFile, transpose bool) (query.Slice, *tensor.Tensor, error) {
	const none = -1
	name, id, expression := rq.raw("name"), rq.integer("id", none, 0, unlimited), strings.Join(rq.repeated("select"), ",")
	if (name == "") == (id == none) {
		rq.reject("give the tensor's name or its id, and not both; /api/v1/tensors/%s lists them", f.Name)
	}
	if err := rq.done(); err != nil {
		return query.Slice{}, nil, err
	}
	missing := fmt.Sprintf("%s has no tensor %d; it has %d, counted from 0", f.Name, id, len(f.Tensors))
	if name != "" {
		id = int64(slices.IndexFunc(f.Tensors, func(t *tensor.Tensor) bool { return t.Name == name }))
		missing = fmt.Sprintf("%s has no tensor %.200q; /api/v1/tensors/%[1]s lists them", f.Name, name)
	}
	if id < 0 || id >= int64(len(f.Tensors)) {
		return query.Slice{}, nil, cmp.Or(f.Check(), f.Damage, notFound("tensor", "%s", missing))
	}
	t := f.Tensors[id]
	slice, err := query.SliceOf(f, int(id), expression, transpose)
	if err := cmp.Or(f.Check(t), err); err != nil {
		return slice, t, err
	}
	return slice, t, rq.unlessCached(f.Revision)
}
