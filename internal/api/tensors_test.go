package api

import (
	"bytes"
	"math"
	"net/http"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"laltweb/internal/catalog"
	"laltweb/internal/format/lalt/lalttest"
	"laltweb/internal/npy"
	"laltweb/internal/storage/storagetest"
	"laltweb/internal/tensor"
	"laltweb/internal/tensor/tensortest"
)

const tensorsPath = "/api/v1/tensors"

var (
	nan, inf = float32(math.NaN()), float32(math.Inf(1))
	weights  = tensortest.Safetensors(
		tensortest.Array{Name: "a/b c", Shape: []int64{2, 3}, Values: []float32{1, 6, 3, 4, 5, 6}},
		tensortest.Array{Name: "odd", Shape: []int64{4}, Values: []float32{0.1, nan, inf, -inf}},
	)
)

func npyOf[T tensor.Number](t tensor.DType, values ...T) []byte {
	return append(npy.AppendHeader(nil, t, int64(len(values))), tensor.Bytes(values)...)
}

func TestTensorFilesAreListed(t *testing.T) {
	s := serveFiles(t, files{
		"one/m.safetensors": weights, "two/m.safetensors": weights[:len(weights)-1], "ids.npy": npyOf(tensor.Int64, int64(5)),
		"lfs.onnx": []byte("version https://git-lfs.github.com/spec/v1\n"), "raw.npy": make([]byte, 8),
	})
	revision := func(name string) string {
		return strconv.Quote(s.get(tensorsPath + "/" + name).Header.Get("X-Revision"))
	}
	s.wantJSON(tensorsPath, `{"files": [
		{"name": "ids.npy", "format": "npy", "revision": `+revision("ids.npy")+`, "n_tensors": 1, "bytes": 136, "problem": null},
		{"name": "lfs.onnx", "format": "onnx", "revision": `+revision("lfs.onnx")+`, "n_tensors": null, "bytes": 43,
			"problem": "lfs.onnx is a Git LFS pointer, not the data; fetch that with `+"`git lfs pull`"+`"},
		{"name": "one.m.safetensors", "format": "safetensors", "revision": `+revision("one.m.safetensors")+`, "n_tensors": 2, "bytes": 166, "problem": null},
		{"name": "two.m.safetensors", "format": "safetensors", "revision": `+revision("two.m.safetensors")+`, "n_tensors": 2, "bytes": 165,
			"problem": "tensor \"odd\": m.safetensors: need 16 bytes at offset 150, but the file has 165 in all"}]}`)
	s.wantJSON(tensorsPath+"/one.m.safetensors?limit=1", `{"total": 2, "next": "?limit=1&offset=1",
		"tensors": [{"id": 0, "name": "a/b c", "dtype": "float32", "shape": [2, 3], "storage": "embedded", "bytes": 24}]}`)
	s.wantProblem(tensorsPath+"/lfs.onnx", 422, "Git LFS")
	s.wantProblem(tensorsPath+"/two.m.safetensors/values?name=odd&format=npy", 422, "need 16 bytes")
	for _, path := range []string{tensorsPath + "/two.m.safetensors/reduce?id=0", "ids"} {
		if r := s.get(path); r.StatusCode != http.StatusOK || s.get(path, "If-None-Match", r.Header.Get("Etag")).StatusCode != http.StatusNotModified {
			t.Errorf("%s: %s, or no 304 after it", path, r.Status)
		}
	}
}

func TestTensorValuesAndFolds(t *testing.T) {
	s := serveFiles(t, files{"m.safetensors": weights, "big.npy": npyOf(tensor.Int64, int64(1<<53), 1<<53+1), "mask.npy": npyOf(tensor.Bool, uint8(0), 1)})
	for path, want := range map[string]string{
		"m.safetensors/values?name=a%2Fb+c&select=::-1,1:&transpose=True&limit=3": `{"shape": [2, 2], "count": 4, "values": [5, 6, 6], "truncated": true, "bytes_read": 12}`,
		"m.safetensors/values?id=0&select=1&select=-1":                            `{"shape": [], "count": 1, "values": [6], "truncated": false, "bytes_read": 4}`,
		"m.safetensors/values?id=0&limit=0":                                       `{"shape": [2, 3], "count": 6, "values": [], "truncated": true, "bytes_read": 0}`,
		"m.safetensors/values?id=1": `{"shape": [4], "count": 4, "truncated": false, "bytes_read": 16,
			"values": [0.10000000149011612, "NaN", "Infinity", "-Infinity"]}`,
		"mask.npy/values?id=0": `{"shape": [2], "count": 2, "values": [false, true], "truncated": false, "bytes_read": 2}`,
		"m.safetensors/reduce?id=0&op=sum,argmax&axis=-2": `{"shape": [2, 3], "count": 6, "bytes_read": 24,
			"results": {"sum": [5, 11, 9], "argmax": [1, 0, 1]}}`,
		"m.safetensors/reduce?id=1": `{"shape": [4], "count": 4, "bytes_read": 16, "results": {"sum": "NaN", "mean": "NaN", "min": "NaN",
			"max": "NaN", "argmin": 1, "argmax": 1, "var": "NaN", "std": "NaN", "norm": "NaN", "nan_count": 1, "inf_count": 2}}`,
		"m.safetensors/reduce?id=0&select=:,3:&op=sum&op=mean&axis=1": `{"shape": [2, 0], "count": 0, "bytes_read": 0,
			"results": {"sum": [0, 0], "mean": [null, null]}}`,
		"m.safetensors/reduce?id=0&select=2:&op=max": `{"shape": [0, 3], "count": 0, "bytes_read": 0, "results": {"max": null}}`,
		"big.npy/reduce?name=big&op=max,argmax":      `{"shape": [2], "count": 2, "bytes_read": 16, "results": {"max": 9007199254740993, "argmax": 1}}`,
	} {
		s.wantJSON(tensorsPath+"/"+path, want)
	}
	if r := s.get(tensorsPath + "/m.safetensors/values?id=0&select=:,0&format=npy&limit=1"); !bytes.Equal(r.body, npyOf(tensor.Float32, float32(1), 4)) {
		t.Errorf("npy: %s %q", r.Status, r.body)
	}
}

func TestTensorRequestsThatAreRefused(t *testing.T) {
	s := serveFiles(t, files{"m.safetensors": weights, "wide.npy": npy.AppendHeader(nil, tensor.Uint8, 0, 1<<40)})
	for path, want := range map[string]struct {
		status int
		phrase string
	}{
		"m":                                        {404, "with their extensions"},
		"m.safetensors/values":                     {400, "name or its id"},
		"m.safetensors/values?name=x":              {404, `no tensor "x"`},
		"m.safetensors/values?id=2":                {404, "it has 2"},
		"m.safetensors/values?id=0&select=0,3":     {400, "axis 1 has length 3"},
		"m.safetensors/values?id=0&limit=99999999": {400, "at most"},
		"m.safetensors/values?id=0&revision=old":   {409, "revision"},
		"m.safetensors/reduce?id=0&op=median":      {400, `"median" is not one of`},
		"m.safetensors/reduce?id=0&axis=2":         {400, "axis 2 is out of range"},
		"wide.npy/reduce?id=0&axis=0":              {400, "over the limit"},
	} {
		s.wantProblem(tensorsPath+"/"+path, want.status, want.phrase)
	}
}

func TestRewrittenTensorFileGivesNoOldAnswer(t *testing.T) {
	s := serveFiles(t, nil)
	for _, values := range [][]float32{{1, 2}, {1, 3}, {4}} {
		storagetest.Write(t, s.dir, files{"v.npy": npyOf(tensor.Float32, values...)})
		s.eventually("the file is listed", func() bool {
			return s.catalog.LookupTensors("v.npy") != nil && s.catalog.LookupTensors("v.npy").Problem() == nil
		})
		got := fetch[struct{ Results struct{ Max float32 } }](s, tensorsPath+"/v.npy/reduce?id=0&op=max")
		if got.Results.Max != slices.Max(values) {
			t.Errorf("the max of %v is given as %v", values, got.Results.Max)
		}
	}
}

func TestModelCheck(t *testing.T) {
	table := func(last float32) files {
		return files{"model.safetensors": tensortest.Safetensors(
			tensortest.Array{Name: "wte.weight", Shape: []int64{6, 2}, Values: []float32{3, 4, 0, 1, 0, 0, 1, 0, nan, 0, last, 0}},
		)}
	}
	model := t.TempDir()
	storagetest.Write(t, model, table(inf))
	s := serveFiles(t, files{"d.bin": lalttest.File(256, []int64{0, 1}, []int64{1, 5, 9}, []int64{6, 5})},
		withSettings(catalog.Settings{Tokenizer: "bytes", Model: model}))
	type finding struct {
		Code, Message string
		Count         int
	}
	findings := func() []finding {
		all := fetch[struct{ Findings []finding }](s, "d/findings").Findings
		return slices.DeleteFunc(all, func(f finding) bool { return !strings.Contains(f.Code, "embedding") })
	}
	got := findings()
	if len(got) != 2 || got[0].Count != 2 || !strings.Contains(got[0].Message, "6 rows of wte.weight (the largest is 9), first 9 in sample 1 at position 2") ||
		got[1].Count != 1 || !strings.Contains(got[1].Message, "[5]") {
		t.Errorf("got %+v", got)
	}
	if named := fetch[listing](s, "d/samples?finding=embedding_not_finite"); named.Total != 2 {
		t.Errorf("%d samples are named", named.Total)
	}
	near := fetch[tokenDetail](s, "d/tokens/0").Embedding
	if near.Norm != 5 || len(near.Neighbors) != 2 || near.Neighbors[0].ID != 1 || math.Abs(near.Neighbors[1].Cosine-0.6) > 1e-6 {
		t.Errorf("got %+v", near)
	}
	if body := s.get("d/tokens/4").body; !bytes.Contains(body, []byte(`{"norm":"NaN","neighbors":[]}`)) || fetch[tokenDetail](s, "d/tokens/6").Embedding != nil {
		t.Errorf("got %s, or a row beyond the table", body)
	}
	if s.catalog.LookupTensors("model.safetensors") == nil {
		t.Errorf("%s is not among the tensor files", filepath.Base(model))
	}

	storagetest.Write(t, model, table(1))
	s.eventually("the new model is checked", func() bool { return len(findings()) == 1 })
}
