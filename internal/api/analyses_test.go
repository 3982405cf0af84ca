package api

import (
	"bytes"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"laltweb/internal/catalog"
	"laltweb/internal/dataset/datasettest"
	"laltweb/internal/format/lalt/lalttest"
	"laltweb/internal/npy"
	"laltweb/internal/storage/storagetest"
	"laltweb/internal/tensor"
)

var faultySet = files{
	"faulty.bin": lalttest.File(256, idsOf("ab"), []int64{97, 300}, idsOf("ab"), idsOf("b"), idsOf("ab"), idsOf("b")),
	"other.bin":  lalttest.File(256, idsOf("b\n"), idsOf("z")),
	"larger.bin": lalttest.File(1000, idsOf("b")),
	"none.bin":   lalttest.File(256),
}

type findingList struct {
	Findings []struct {
		Code  string
		Count int64
	}
}

func (s *site) findings(name string) map[string]int64 {
	s.Helper()
	counts := map[string]int64{}
	for _, finding := range fetch[findingList](s, name+"/findings").Findings {
		counts[finding.Code] = finding.Count
	}
	return counts
}

func TestFindings(t *testing.T) {
	s := serveFiles(t, faultySet, withByteTokenizer)
	if bytes.Contains(s.get("/metrics").body, []byte("dataset_findings")) {
		t.Error("the metrics have findings that nobody asked for")
	}
	for path, phrases := range map[string][]string{
		"faulty/findings": {
			`"count":1,"examples":[{"index":1,"position":1,"end":2}]`, `"count":3,"examples":[{"index":2,"position":null,"end":null,"original":0},`,
			`{"code":"double_bos","reason":"needs a BOS id: --tokenizer or --bos"}`,
		},
		"other/findings": {`"findings":[]`},
	} {
		for _, phrase := range phrases {
			if body := s.get(path).body; !bytes.Contains(body, []byte(phrase)) {
				t.Errorf("%s lacks %s: %s", path, phrase, body)
			}
		}
	}
	for _, line := range []string{
		`laltweb_dataset_findings{code="duplicate_sample",dataset="faulty",severity="warning"} 3`,
		`laltweb_dataset_findings{code="damaged_file",dataset="faulty",severity="error"} 0`,
	} {
		if !bytes.Contains(s.get("/metrics").body, []byte(line)) {
			t.Errorf("the metrics lack %s", line)
		}
	}
}

func TestSamplesOfAFinding(t *testing.T) {
	s := serveFiles(t, faultySet)
	for query, want := range map[string][]int64{
		"duplicate_sample":             {2, 4, 5},
		"duplicate_sample&length=2..":  {2, 4},
		"duplicate_sample&sort=length": {5, 2, 4},
		"ID_OUT_OF_RANGE":              {1},
		"repeated_run":                 nil,
	} {
		var got []int64
		for _, sample := range fetch[struct{ Samples []struct{ Index int64 } }](s, "faulty/samples?finding="+query).Samples {
			got = append(got, sample.Index)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", query, got, want)
		}
	}
	s.wantProblem("faulty/samples?finding=typo", 400, "repeated_run")
	s.wantProblem("faulty/samples?finding=double_bos", 422, "that check was skipped")
}

func TestTokens(t *testing.T) {
	s := serveFiles(t, faultySet, withByteTokenizer)
	const head = `"n_distinct":2,"min_id":97,"max_id":98,"entropy_bits":1,"n_trained_tokens":null`
	two := serveFiles(t, files{"two.bin": lalttest.File(256, idsOf("abba"))}, withByteTokenizer)
	two.wantJSON("two/tokens?limit=3", `{"total":256,"next":"?limit=3&offset=3",`+head+
		`,"tokens":[{"id":97,"piece":"a","count":2},{"id":98,"piece":"b","count":2},{"id":0,"piece":"\u0000","count":0}]}`)
	two.wantJSON("two/tokens?q=b", `{"total":1,"next":null,`+head+`,"tokens":[{"id":98,"piece":"b","count":2}]}`)
	two.wantJSON("two/tokens?ids=999,98,98&sort=id", `{"total":2,"next":null,`+head+
		`,"tokens":[{"id":98,"piece":"b","count":2},{"id":999,"piece":null,"count":0}]}`)
	s.wantJSON("none/tokens?limit=0",
		`{"total":256,"next":null,"n_distinct":0,"min_id":null,"max_id":null,"entropy_bits":null,"n_trained_tokens":null,"tokens":[]}`)
	s.wantJSON("faulty/tokens/98", `{"id":98,"piece":"b","hex":"62","kind":"text","count":5,"embedding":null}`)
	s.wantJSON("faulty/tokens/300", `{"id":300,"piece":null,"hex":null,"kind":"unknown","count":1,"embedding":null}`)
	s.wantProblem("faulty/tokens/cat", 400, "not an id")
	serveFiles(t, faultySet).wantProblem("faulty/tokens?q=a", 400, "--tokenizer")
}

func TestUnsignedIDsKeepTheirDigits(t *testing.T) {
	header := npy.AppendHeader(nil, tensor.Uint64, 2)
	s := serveFiles(t, files{"wide.npy": append(header, datasettest.Encode(tensor.Uint64, -1, 5)...)})
	const largest = "18446744073709551615"
	s.wantJSON("wide/tokens/"+largest, `{"id":`+largest+`,"piece":null,"hex":null,"kind":"unknown","count":1,"embedding":null}`)
	if body := s.get("wide/tokens").body; !bytes.Contains(body, []byte(`"min_id":5,"max_id":`+largest)) {
		t.Errorf("got %s", body)
	}
}

func TestDuplicates(t *testing.T) {
	s := serveFiles(t, faultySet)
	s.wantJSON("faulty/duplicates?limit=1",
		`{"total":2,"next":"?limit=1&offset=1","n_duplicates":3,"n_groups":2,"groups":[{"count":3,"length":2,"indices":[0,2,4]}]}`)
	s.wantJSON("none/duplicates", `{"total":0,"next":null,"n_duplicates":0,"n_groups":0,"groups":[]}`)
}

func TestCompare(t *testing.T) {
	s := serveFiles(t, faultySet, withSettings(catalog.Settings{EOS: new(int64('\n'))}))
	first := s.get("faulty/compare/other")
	if !strings.HasPrefix(string(first.body), `{"n_shared":2,"examples":[{"index":3,"other_index":0},{"index":5,"other_index":0}],`) ||
		!strings.Contains(string(first.body), `"shifted_tokens":[{"id":97,"piece":null,"count":4,"other_count":0,"shift":0.4}`) {
		t.Errorf("got %s", first.body)
	}
	s.wantJSON("faulty/compare/none", `{"n_shared":0,"examples":[],"js_divergence":null,"shifted_tokens":[],"note":null,"total":0,"next":null}`)
	s.wantProblem("faulty/compare/larger", 422, "256 and 1000")
	s.wantProblem("faulty/compare/absent", 404, "no dataset")

	askAgain := func() reply { return s.get("faulty/compare/other", "If-None-Match", first.Header.Get("ETag")) }
	if status := askAgain().StatusCode; status != http.StatusNotModified {
		t.Errorf("unchanged, it is %d", status)
	}
	storagetest.Write(t, s.dir, files{"other.bin": lalttest.File(256, idsOf("ab"))})
	s.eventually("the other's change shows", func() bool { return bytes.HasPrefix(askAgain().body, []byte(`{"n_shared":3,`)) })
}

func TestCorpusAnalyses(t *testing.T) {
	forEachCorpusDataset(t, func(s *site, name string, want corpusDataset) {
		if got := fetch[corpusDataset](s, name+"/duplicates").Duplicates; got != want.Duplicates {
			s.Errorf("%d duplicates, want %d", got, want.Duplicates)
		}
		if got := fetch[corpusDataset](s, name+"/tokens").Distinct; got != want.Distinct {
			s.Errorf("%d distinct ids, want %d", got, want.Distinct)
		}
	})
}

// numpy confirms each of these, and the rest of the corpus is clean.
func TestCorpusFindings(t *testing.T) {
	s := servePath(t, storagetest.Corpus(t, ""))
	got := map[string]map[string]int64{}
	for _, entry := range s.catalog.Entries() {
		if counts := s.findings(entry.Name); len(counts) > 0 {
			got[entry.Name] = counts
		}
	}
	want := map[string]map[string]int64{
		"chinese_v2_bpe":                     {"duplicate_sample": 13},
		"dialogue_bpe":                       {"duplicate_sample": 155, "missing_separator": 6204, "length_cap": 18, "byte_fallback": 22696},
		"v17_bpe":                            {"duplicate_sample": 465, "missing_separator": 4, "byte_fallback": 64636},
		"gen_padded_fixed":                   {"mostly_padding": 3197},
		"gen_sft":                            {"duplicate_sample": 4},
		"sft":                                {"duplicate_sample": 4},
		"meg-gpt2-openwebtext_text_document": {"garbled_text": 1}, // Sample 703 has "SÃ£o TomÃ©".
		"megatron_test_text_sentence":        {"empty_dataset": 1},
		"minimal_data":                       {"repeated_run": 1},
		"tiny_shakespeare_train":             {"duplicate_sample": 73},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	shared := fetch[struct {
		Shared int64 `json:"n_shared"`
	}](s, "dialogue_bpe/compare/v17_bpe").Shared
	if shared != 5992 {
		t.Errorf("%d samples of dialogue_bpe occur in v17_bpe, want 5992", shared)
	}
	s.wantProblem("chinese_v2_bpe/compare/v17_bpe", 422, "vocabularies differ")
}
