package api

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"laltweb/internal/catalog"
	"laltweb/internal/format/lalt/lalttest"
	"laltweb/internal/storage/storagetest"
)

func TestStats(t *testing.T) {
	s := serveFiles(t, smallSet)
	got := fetch[map[string]any](s, "small")
	if listed := fetch[struct{ Datasets []map[string]any }](s, "/api/v1/datasets").Datasets; !cmp.Equal(listed, []map[string]any{got}) {
		t.Errorf("the list has %v", listed)
	}
	want := map[string]any{
		"name": "small", "format": "lalt", "dtype": "int32", "unit": "document", "state": "ready", "progress": 1.0, "problem": nil,
		"revision": s.get("small").Header.Get("X-Revision"), "index_bytes": got["index_bytes"],
		"n_samples": 5.0, "n_tokens": 12.0, "n_vocab": 256.0, "n_shards": 1.0, "bytes": 80.0, "tokenizer": nil, "assumed": []any{},
		"header": map[string]any{"magic": "LALT", "n_samples": 5.0, "n_vocab": 256.0},
		"mask":   nil, "packed": false, "pair": nil, "columns": []any{}, "measures": got["measures"],
		"lengths": map[string]any{"min": 0.0, "max": 5.0, "mean": 2.4, "std": 1.7435595774162693, "p50": 3.0, "p90": 5.0, "p99": 5.0},
	}
	if diff := cmp.Diff(want, got, cmpopts.EquateApprox(1e-12, 0)); diff != "" {
		t.Error(diff)
	}
}

func TestLengthRoutes(t *testing.T) {
	s := serveFiles(t, smallSet)
	s.wantJSON("small/histogram?bins=2", `{"edges":[0,3,6],"counts":[2,3],"tokens":[1,11]}`)
	s.wantJSON("small/histogram?length=1..3", `{"edges":[1,2,3,4],"counts":[1,0,2],"tokens":[1,0,6]}`)
	s.wantJSON("small/histogram?bins=3&scale=LOG", `{"edges":[0,1,2,6],"counts":[1,1,3],"tokens":[0,1,11]}`)
	s.wantJSON("small/locate?token=3", `{"index":2,"position":0}`)
	s.wantProblem("small/locate?token=12", 404, "has 12")
	s.wantJSON("small/packing?seq_len=4", `{
		"truncate":    {"rows":5,"pad_tokens":9,"tokens_lost":1,"samples_cut":1},
		"concatenate": {"rows":3,"pad_tokens":0,"tokens_lost":0,"samples_cut":1},
		"best_fit":    {"rows":3,"pad_tokens":0,"tokens_lost":0,"samples_cut":1}}`)
}

func TestNoSamples(t *testing.T) {
	s := serveFiles(t, files{"none.bin": lalttest.File(10)})
	if stats := fetch[catalog.Stats](s, "none"); stats.State != catalog.Ready || *stats.Samples != 0 || stats.Lengths.Mean != nil {
		t.Errorf("got %s", s.get("none").body)
	}
	s.wantJSON("none/histogram", `{"edges":[],"counts":[],"tokens":[]}`)
	s.wantJSON("none/batch?seed=3", `{"seed":3,"step":0,"epoch":0,"samples":[]}`)
	s.wantJSON("none/samples?sort=length", `{"total":0,"next":null,"samples":[]}`)
	wantArray[int32](t, s.get("none/batch?format=npy").body, "(0,0)")
}

func TestDamagedShardLeavesTheRestBrowsable(t *testing.T) {
	whole := lalttest.File(10, []int64{1, 2}, []int64{3, 4})
	s := serveFiles(t, files{"web_00.bin": whole[:len(whole)-1], "web_01.bin": lalttest.File16(10, []int64{5})})
	stats := fetch[catalog.Stats](s, "web")
	if stats.State != catalog.Damaged || *stats.Samples != 2 || !strings.HasPrefix(*stats.Problem, "web_00.bin: sample 1 of 2, at byte 24,") {
		t.Errorf("got %s", s.get("web").body)
	}
	s.wantJSON("web/samples/1", `{"index":1,"length":1,"start":0,"truncated":false,"tokens":[5]}`)
	s.wantJSON("web/shards?offset=1", `{"total":2,"next":null,"shards":[
		{"path":"web_01.bin","state":"ready","problem":null,"first_sample":1,"n_samples":1,"n_tokens":1,"bytes":20}]}`)
}

func TestFailedDataset(t *testing.T) {
	dir := t.TempDir()
	storagetest.Write(t, dir, files{"notes.txt": []byte("some text")})
	s := servePath(t, filepath.Join(dir, "notes.txt"))
	if stats := fetch[catalog.Stats](s, "notes"); stats.State != catalog.Failed || strings.Contains(*stats.Problem, dir) {
		t.Errorf("got %s", s.get("notes").body)
	}
	s.wantProblem("notes/samples/0", 422, "notes.txt")
}
