package api

import (
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"laltweb/internal/catalog"
	"laltweb/internal/format/lalt/lalttest"
	"laltweb/internal/storage/storagetest"
)

func TestChangesAreNoticedWithoutARequestForSamples(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows lets nobody replace an open file")
	}
	s := serveFiles(t, nil)
	path := filepath.Join(s.dir, "live.bin")
	tokensBecome := func(what string, want int64) {
		t.Helper()
		s.eventually(what, func() bool {
			listed := fetch[catalog.Listing](s, "/api/v1/datasets").Datasets
			return len(listed) == 0 && want < 0 || len(listed) == 1 && listed[0].Tokens != nil && *listed[0].Tokens == want
		})
	}
	storagetest.Write(t, s.dir, files{"live.bin": lalttest.File(10, []int64{1})})
	tokensBecome("added", 1)
	storagetest.Write(t, s.dir, files{"live.bin": lalttest.File(10, []int64{1, 2})})
	tokensBecome("rewritten", 2)
	storagetest.Write(t, s.dir, files{".new": lalttest.File(10, []int64{1, 2, 3})})
	if err := os.Rename(filepath.Join(s.dir, ".new"), path); err != nil {
		t.Fatal(err)
	}
	tokensBecome("replaced", 3)
	if err := os.Remove(path); err != nil {
		t.Fatal(err)
	}
	tokensBecome("removed", -1)
}

func TestRequestRightAfterARewriteGetsTheNewFile(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows lets nobody cut a mapped file")
	}
	s := serveFiles(t, files{"live.bin": lalttest.File(10, []int64{1, 1}, []int64{1})})
	before := s.get("live/samples/0")
	storagetest.Write(t, s.dir, files{"live.bin": lalttest.File(10, []int64{2}, []int64{2, 2})})
	s.wantJSON("live/samples/0", `{"index":0,"length":1,"start":0,"truncated":false,"tokens":[2]}`)
	s.wantProblem("live/samples/0?revision="+before.Header.Get("X-Revision"), 409, "revision is now")
	if r := s.get("live/samples/0", "If-None-Match", before.Header.Get("ETag")); r.StatusCode != http.StatusOK {
		t.Errorf("the old ETag gives %s", r.Status)
	}
}
