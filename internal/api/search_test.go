package api

import (
	"net/url"
	"slices"
	"strings"
	"testing"

	"laltweb/internal/format/lalt/lalttest"
)

func TestSearch(t *testing.T) {
	s := serveFiles(t, files{"a.bin": lalttest.File(256, idsOf("Été; ÉTÉ"), idsOf("banana"), idsOf("an a"))}, withByteTokenizer)
	s.wantJSON("a/search?q=an&offset=1&limit=1&context=2", `{"total":3,"count":3,"n_samples":2,"next":"?context=2&limit=1&offset=2&q=an",
		"hits":[{"index":1,"start":3,"end":5,"before":"an","match":"an","after":"a"}],
		"next_tokens":[{"id":97,"piece":"a","count":2},{"id":32,"piece":" ","count":1}]}`)
	s.wantJSON("a/search?ids=[97,110,97]&count=False&limit=1&context=0", `{"total":null,"count":null,"n_samples":null,
		"next":"?context=0&count=False&ids=%5B97%2C110%2C97%5D&limit=1&offset=1",
		"hits":[{"index":1,"start":1,"end":4,"before":"","match":"ana","after":""}],"next_tokens":[]}`)
	s.wantJSON("a/search?q=zebra", `{"total":0,"count":0,"n_samples":0,"next":null,"hits":[],"next_tokens":[]}`)
	for query, want := range map[string]int{"q=%C3%A9t%C3%A9": 0, "q=%C3%A9t%C3%A9&ignore_case=1": 2, "q=+": 2, "q=;": 1, "ids=-1": 0, "q=a&offset=99": 5} {
		if got := fetch[struct{ Count int }](s, "a/search?"+query).Count; got != want {
			t.Errorf("%s: %d matches, want %d", query, got, want)
		}
	}
	if got := fetch[struct{ Count int }](s, "a/search?q="+url.QueryEscape(strings.Repeat("天", 4096/3))).Count; got != 0 {
		t.Errorf("the longest text has %d matches", got)
	}
	s.wantProblem("a/search", 400, "either q")
	s.wantProblem("a/search?q="+strings.Repeat("a", 4097), 400, "limit of 4096")
	s.wantProblem("a/search?q=a&context=513", 400, "at most 512")
	s.wantProblem("a/search?q=a&context=512&limit=10000", 400, "smaller limit or context")
}

func TestRegexSearchAndFilters(t *testing.T) {
	s := serveFiles(t, files{"a.bin": lalttest.File(256, idsOf("mail jo@example.org, or"), idsOf("aaa"), idsOf("A, b"))}, withByteTokenizer)
	s.wantJSON("a/search?pattern=email&context=2", `{"total":1,"count":1,"n_samples":1,"next":null,
		"hits":[{"index":0,"start":5,"end":19,"before":"l ","match":"jo@example.org","after":", "}],"next_tokens":[{"id":44,"piece":",","count":1}]}`)
	for query, want := range map[string]int{"regex=aa": 1, "q=aa": 2, "regex=^a": 1, "regex=^a&ignore_case=true": 2, "regex=[[:email:]],": 1} {
		if got := fetch[struct{ Count int }](s, "a/search?"+query).Count; got != want {
			t.Errorf("%s: %d matches, want %d", query, got, want)
		}
	}
	for query, want := range map[string][]int64{"match=,": {0, 2}, "not_match=[[:email:]]": {1, 2}, "match=,&match=(?i)^a": {2}, "match=a{2,3}&not_match=a": nil} {
		if got := indicesOf(s, "a/samples?"+query); !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", query, got, want)
		}
	}
	s.wantProblem("a/search?regex=a(", 400, "missing closing )")
	s.wantProblem("a/samples?not_match=a(", 400, "missing closing )")
	s.wantProblem("a/search?pattern=fax", 400, "email, phone")
	s.wantProblem("a/search?regex=a&q=a", 400, "either q")
}

// indicesOf returns the numbers of the samples that a path lists.
func indicesOf(s *site, path string) (indices []int64) {
	s.Helper()
	for _, sample := range fetch[struct{ Samples []struct{ Index int64 } }](s, path).Samples {
		indices = append(indices, sample.Index)
	}
	return indices
}

func TestSearchWithoutTokenizer(t *testing.T) {
	s := serveFiles(t, smallSet)
	s.wantProblem("small/search?q=a", 400, "--tokenizer")
	s.wantProblem("small/samples?match=a", 400, "--tokenizer")
	s.wantJSON("small/search?ids=98", `{"total":1,"count":1,"n_samples":1,"next":null,
		"hits":[{"index":0,"start":1,"end":2,"before":"97","match":"98","after":"99"}],"next_tokens":[{"id":99,"piece":null,"count":1}]}`)
}

func TestCorpusSearch(t *testing.T) {
	forEachCorpusDataset(t, func(s *site, name string, want corpusDataset) {
		for text, count := range want.Search {
			got := fetch[searchReply](s, name+"/search?limit=1000&q="+url.QueryEscape(text))
			if *got.Count != count || int64(len(got.Hits)) != count {
				s.Errorf("%q: %d matches and %d hits, want %d", text, *got.Count, len(got.Hits), count)
			}
			for _, hit := range got.Hits {
				if !strings.Contains(hit.Match, text) {
					s.Errorf("%q: got %+v", text, hit)
				}
			}
		}
	})
}
