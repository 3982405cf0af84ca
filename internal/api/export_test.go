package api

import (
	"archive/tar"
	"bytes"
	"errors"
	"io"
	"mime"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"laltweb/internal/catalog"
	"laltweb/internal/format/lalt/lalttest"
)

func TestExport(t *testing.T) {
	s := serveFiles(t, smallSet, withByteTokenizer)
	for query, want := range map[string]string{
		"format=lalt":              string(smallSet["small.bin"]),
		"format=LALT16&length=..1": string(lalttest.File16(256, nil, idsOf("x"))),
		"format=same":              string(smallSet["small.bin"]),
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
	s.wantProblem("small/export?length=99..", 422, "keep no sample")
	s.wantProblem("small/export?format=llmc&out_dtype=float32", 400, "integer type")
}

func TestExportOfSeveralFilesIsATar(t *testing.T) {
	s := serveFiles(t, files{"x.bin": lalttest.File(9, []int64{1, 2}, []int64{3}, []int64{4, 5, 6})})
	for query, want := range map[string][]string{
		"format=megatron":               {"x.bin", "x.idx"},
		"format=arrow&length=2..":       {"x.filtered/data-00000-of-00001.arrow", "x.filtered/dataset_info.json", "x.filtered/state.json"},
		"format=parquet&shard_tokens=3": {"x-00000-of-00002.parquet", "x-00001-of-00002.parquet"},
	} {
		r := s.get("x/export?" + query)
		var names []string
		archive := tar.NewReader(bytes.NewReader(r.body))
		header, err := archive.Next()
		for ; err == nil; header, err = archive.Next() {
			names = append(names, header.Name)
		}
		if !errors.Is(err, io.EOF) || !slices.Equal(names, want) || !strings.HasSuffix(r.Header.Get("Content-Disposition"), ".tar") {
			t.Errorf("%s: %v, %v, %v", query, names, err, r.Header)
		}
	}
}

func TestExportDryRun(t *testing.T) {
	a, b := []int64{1, 2}, []int64{3}
	whole := lalttest.File(9, a, b, a, b)
	s := serveFiles(t, files{"x.bin": whole, "cut.bin": whole[:len(whole)-1]})
	for path, want := range map[string][]string{
		"x/export?format=megatron&length=2&dedup=1": {
			`"dtype":"uint16","n_samples":1,"n_tokens":2,"n_input_samples":4,"n_input_tokens":6`, `"files":["x.filtered.bin","x.filtered.idx"]`,
			`{"filter":"length=2","n_samples":2,"n_tokens":2}`, `"n_samples":1,"n_tokens":2}],"partial":false`, `"refusal":null`,
		},
		"x/export?length=9": {`"n_samples":0`, `"code":"nothing_kept"`},
		"cut/export?":       {`"partial":true`, "the copy is partial"},
	} {
		r := s.get(path + "&dry_run=true")
		for _, phrase := range want {
			if r.StatusCode != http.StatusOK || !strings.Contains(string(r.body), phrase) {
				t.Errorf("%s: %s %s lacks %s", path, r.Status, r.body, phrase)
			}
		}
	}
	if cut, sound := s.get("cut/export"), s.get("x/export"); cut.Header.Get("X-Partial") != "true" || sound.Header.Get("X-Partial") != "" {
		t.Errorf("headers %v and %v", cut.Header, sound.Header)
	}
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
