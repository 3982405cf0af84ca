package api

import (
	"bytes"
	"errors"
	"io"
	"mime"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"laltweb/internal/catalog"
	"laltweb/internal/format/lalt/lalttest"
)

func TestExport(t *testing.T) {
	s := serveFiles(t, smallSet, withByteTokenizer)
	for query, want := range map[string]string{
		"format=lalt":              string(smallSet["small.bin"]),
		"format=LALT16&length=..1": string(lalttest.File16(256, nil, idsOf("x"))),
		"format=lalt&length=99..":  string(lalttest.File(256)),
		"length=99..":              "",
		"length=1&include=text":    `{"index":3,"length":1,"start":0,"truncated":false,"tokens":[120],"text":"x"}` + "\n",
	} {
		if r := s.get("small/export?" + query); r.StatusCode != http.StatusOK || string(r.body) != want {
			t.Errorf("%s: %s %q, want %q", query, r.Status, r.body, want)
		}
	}
	if r := s.do(http.MethodHead, "small/export", ""); r.StatusCode != http.StatusOK || r.Header.Get("Content-Type") != "application/x-ndjson" {
		t.Errorf("HEAD: %s %v", r.Status, r.Header)
	}
	s.wantProblem("small/export?format=lalt&include=text", 400, "only ids")
	s.wantProblem("small/export?format=csv", 400, "jsonl")
}

func TestExportFilters(t *testing.T) {
	a, b, wild := idsOf("a"), idsOf("bb"), []int64{300}
	s := serveFiles(t, files{"x.bin": lalttest.File(256, a, b, a, nil, wild, b, wild)})
	for query, want := range map[string][][]int64{
		"dedup=True":                            {a, b, nil, wild},
		"exclude=empty_sample,ID_OUT_OF_RANGE":  {a, b, a, b},
		"dedup=1&exclude=empty_sample&length=1": {a, wild},
		"finding=id_out_of_range&dedup=1":       {wild},
	} {
		if r := s.get("x/export?format=lalt&" + query); !bytes.Equal(r.body, lalttest.File(256, want...)) {
			t.Errorf("%s: got %q, want %v", query, r.body, want)
		}
	}
	s.wantProblem("x/export?exclude=typo", 400, "empty_sample")
	s.wantProblem("x/export?exclude=double_bos", 422, "--bos")
}

func TestExportRefusesBeforeTheFirstByte(t *testing.T) {
	s := serveFiles(t, files{"a.bin": lalttest.File(0, idsOf("x")), "b.bin": lalttest.File(70000, idsOf("xy"), []int64{65536})})
	s.wantProblem("a/export?format=lalt", 422, "--vocab-size")
	s.wantProblem("a/export?include=text", 400, "--tokenizer")
	s.wantProblem("b/export?format=lalt16", 422, "sample 1 has the id 65536")
	if r := s.get("b/export?format=lalt16&length=2"); r.StatusCode != http.StatusOK {
		t.Errorf("without that sample: %s", r.body)
	}
}

func TestExportNamesItsFileSafely(t *testing.T) {
	const name = "a\"; b=\r\n地\u200f"
	s := serveFiles(t, smallSet, func(c *catalog.Options, _ *Options) { c.Sources[0].Name = name })
	r := s.get(url.PathEscape(name) + "/export?format=lalt")
	if kind, parameters, err := mime.ParseMediaType(r.Header.Get("Content-Disposition")); kind != "attachment" || parameters["filename"] != name+".bin" {
		t.Errorf("%s: %v, %v", r.Status, r.Header, err)
	}
}

func TestExportAbortsWhenTheFileIsCut(t *testing.T) {
	whole := lalttest.File(9, slices.Repeat([][]int64{make([]int64, 1000)}, 8000)...) // more than sockets and buffers hold
	s := serveFiles(t, files{"a.bin": whole})
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, s.URL+"/api/v1/datasets/a/export?format=lalt", nil)
	request.Header.Set("Accept-Encoding", "identity")
	response, err := s.Client().Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if err := os.Truncate(filepath.Join(s.dir, "a.bin"), 0); err != nil {
		t.Skip(err)
	}
	if got, err := io.ReadAll(response.Body); !errors.Is(err, io.ErrUnexpectedEOF) || !bytes.HasPrefix(whole, got) {
		t.Errorf("read %d of %d bytes, then %v", len(got), len(whole), err)
	}
}
