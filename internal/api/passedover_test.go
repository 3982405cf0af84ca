package api

import (
	"testing"

	"laltweb/internal/catalog"
	"laltweb/internal/format/lalt/lalttest"
)

func TestPassedOver(t *testing.T) {
	s := serveFiles(t, files{"a.bin": lalttest.File(10), "old/tokens.h5": []byte("?"), "old/z.npz": []byte("?")})
	if n := fetch[catalog.Listing](s, "/api/v1/datasets").NumPassedOver; n != 2 {
		t.Errorf("%d files are counted", n)
	}
	s.wantJSON("/api/v1/passed-over?limit=1", `{"total":2,"next":"?limit=1&offset=1",
		"files":[{"path":"old/tokens.h5","reason":"it is in no format that laltweb knows, not a dataset"}]}`)
}
