package api

import (
	"bytes"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"laltweb/internal/dataset"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/parquet-go/parquet-go"
)

type row struct {
	IDs    []int32  `parquet:"input_ids,list"`
	Labels []int32  `parquet:"labels,list"`
	Source string   `parquet:"source"`
	Score  *float32 `parquet:"score"`
	Hash   int64    `parquet:"hash"`
	Good   bool     `parquet:"good"`
	Length int32    `parquet:"length"`
}

func parquetOf[T any](t *testing.T, rows ...T) []byte {
	t.Helper()
	var file bytes.Buffer
	if err := parquet.Write(&file, rows); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

// serveTable serves five rows in two shards. The last repeats the first, and row 2 trains nothing.
func serveTable(t *testing.T) *site {
	t.Helper()
	const big = 1 << 60
	return serveFiles(t, files{
		"t-00.parquet": parquetOf(t,
			row{[]int32{1, 2, 3}, []int32{-100, 2, 3}, "web", new(float32(0.1)), big, true, 50},
			row{[]int32{4, 4, 4, 4}, []int32{4, 4, 4, 4}, "a, b", new(float32(0.9)), big + 1, false, 40},
			row{[]int32{5, 6}, []int32{-100, -100}, "code", nil, 7, true, 30}),
		"t-01.parquet": parquetOf(t,
			row{[]int32{7}, []int32{7}, "code", new(float32(0.5)), 7, false, 20},
			row{[]int32{1, 2, 3}, []int32{-100, 2, 3}, "code", new(float32(0.5)), 8, true, 10}),
	})
}

func indicesIn(s *site, body []byte) (indices []int64) {
	s.Helper()
	var list struct{ Samples []struct{ Index int64 } }
	if err := json.Unmarshal(body, &list); err != nil || list.Samples == nil {
		s.Fatalf("not a list of samples: %s", body)
	}
	for _, sample := range list.Samples {
		indices = append(indices, sample.Index)
	}
	return indices
}

func where(tests ...string) string { return url.Values{"where": tests}.Encode() }

func TestEveryRouteKeepsTheSameSamples(t *testing.T) {
	s := serveTable(t)
	for filter, want := range map[string][]int64{
		where("source=code"):                {2, 3, 4},
		where(" source == 'a, b' "):         {1},
		where("source!=web", "trained>=2"):  {1, 4},
		where("score=0.1"):                  {0},
		where("score=null"):                 {2},
		where("score<1"):                    {0, 1, 3, 4},
		where("hash=1152921504606846977"):   {1},
		where("good=True"):                  {0, 2, 4},
		where("length>3"):                   {1},
		where("columns.length>30"):          {0, 1},
		where("index>=1", "index<3"):        {1, 2},
		where("distinct<0.5"):               {1},
		"keep=4,0,2&drop=2":                 {0, 4},
		"dedup=true&exclude=all_masked":     {0, 1, 3},
		"finding=all_masked&length=2..":     {2},
		where("source=code") + "&dedup=yes": {2, 3},
	} {
		batch := indicesIn(s, s.get("t/batch?seed=1&"+filter).body)
		slices.Sort(batch)
		if diff := cmp.Diff(want, indicesIn(s, s.get("t/samples?"+filter).body)) + cmp.Diff(want, batch); diff != "" {
			t.Errorf("%s: %s", filter, diff)
		}
		counts := []int{bytes.Count(s.get("t/export?"+filter).body, []byte("\n"))}
		for _, of := range []string{"length", "trained"} {
			counts = append(counts, fetch[struct{ Counts []int }](s, "t/histogram?bins=1&of="+of+"&"+filter).Counts...)
		}
		if !slices.Equal(counts, slices.Repeat([]int{len(want)}, 3)) {
			t.Errorf("%s: the export and the histograms have %v samples", filter, counts)
		}
	}
}

func TestFiltersSayWhatThereIs(t *testing.T) {
	s := serveTable(t)
	for path, phrase := range map[string]string{
		"samples?" + where("sauce=web"):  "surprisal, source, score, hash, good, columns.length",
		"samples?" + where("score=high"): "score holds numbers",
		"samples?" + where("good=maybe"): "true or false",
		"samples?" + where("source"):     "one of = != <",
		"samples?keep=5":                 "the dataset has 5",
		"samples?sort=source":            "holds text",
		"samples?sort=bytes_per_token":   "--tokenizer",
		"histogram?of=nothing":           "there are: index, length",
		"groups?by=nothing":              "by takes shard",
	} {
		s.wantProblem("t/"+path, http.StatusBadRequest, phrase)
	}
}

func TestSortingByAnyNumber(t *testing.T) {
	s := serveTable(t)
	for order, want := range map[string][]int64{
		"score": {0, 3, 4, 1, 2}, "-score": {1, 3, 4, 0, 2}, "-trained": {1, 0, 4, 3, 2}, "-index": {4, 3, 2, 1, 0},
		"-length&" + where("good=true"): {0, 4, 2}, "columns.length&offset=1&limit=2": {3, 2},
	} {
		if got := indicesIn(s, s.get("t/samples?sort="+order).body); !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", order, got, want)
		}
	}
}

func TestAListByPOSTPagesWithTheSameBody(t *testing.T) {
	s := serveTable(t)
	const body = `{"keep": [0, 1, 3, 4], "where": ["source!=a, b"], "limit": 2}`
	first := s.do(http.MethodPost, "t/samples", body).body
	second := s.do(http.MethodPost, "t/samples?offset=2", body).body
	if got := append(indicesIn(s, first), indicesIn(s, second)...); !slices.Equal(got, []int64{0, 3, 4}) || !strings.Contains(string(first), `"?offset=2"`) {
		t.Errorf("got %s%s", first, second)
	}
	if none := s.do(http.MethodPost, "t/samples", `{"keep": [], "where": []}`).body; indicesIn(s, none) != nil {
		t.Errorf("an empty list keeps %s", none)
	}
}

type group struct {
	Value    any
	Samples  int64 `json:"n_samples"`
	Tokens   int64 `json:"n_tokens"`
	Trained  int64 `json:"n_trained_tokens"`
	Findings map[string]int64
}

func TestGroupsShowWhichSourceHoldsTheBadRows(t *testing.T) {
	s := serveTable(t)
	both := map[string]int64{"all_masked": 1, "duplicate_sample": 1}
	for by, want := range map[string][]group{
		"source":          {{"code", 3, 6, 3, both}, {"web", 1, 3, 2, nil}, {"a, b", 1, 4, 4, nil}},
		"good&length=2..": {{true, 3, 8, 4, both}, {false, 1, 4, 4, nil}},
		"score&keep=0,2":  {{0.1, 1, 3, 2, nil}, {nil, 1, 2, 0, map[string]int64{"all_masked": 1}}},
		"shard&drop=2,4":  {{"t-00.parquet", 2, 7, 6, nil}, {"t-01.parquet", 1, 1, 1, nil}},
	} {
		if diff := cmp.Diff(want, fetch[struct{ Groups []group }](s, "t/groups?by="+by).Groups, cmpopts.EquateEmpty()); diff != "" {
			t.Errorf("%s: %s", by, diff)
		}
	}
}

func TestTheMapPlacesFindingsAlongTheFile(t *testing.T) {
	type stretch struct {
		First    int64 `json:"first_sample"`
		Means    struct{ Trained float64 }
		Findings map[string]int64
	}
	got := fetch[struct{ Bins []stretch }](serveTable(t), "t/map?bins=2").Bins
	if len(got) != 2 || got[1].First != 2 || got[0].Means.Trained != 3 || got[1].Means.Trained != 1 || len(got[0].Findings) > 0 || got[1].Findings["all_masked"] != 1 {
		t.Errorf("got %+v", got)
	}
}

func TestAFilterDropsBothSidesOfAPair(t *testing.T) {
	type pair struct {
		Chosen   []int32 `parquet:"chosen_ids,list"`
		Rejected []int32 `parquet:"rejected_ids,list"`
	}
	s := serveFiles(t, files{"p.parquet": parquetOf(t, pair{[]int32{1, 2}, []int32{1, 3}}, pair{[]int32{4, 5}, nil})})
	for _, side := range []string{"p.chosen", "p.rejected"} {
		if got := indicesIn(s, s.get(side+"/samples?exclude=empty_sample").body); !slices.Equal(got, []int64{0}) {
			t.Errorf("%s keeps %v", side, got)
		}
	}
}

func TestPackingCountsStoredPaddingAsPadding(t *testing.T) {
	type padded struct {
		IDs       []int32 `parquet:"input_ids,list"`
		Attention []int32 `parquet:"attention_mask,list"`
	}
	s := serveFiles(t, files{"p.parquet": parquetOf(t, padded{[]int32{5, 0, 0, 0}, []int32{1, 0, 0, 0}}, padded{[]int32{5, 6, 7, 0}, []int32{1, 1, 1, 0}})})
	if got := fetch[dataset.Packings](s, "p/packing?seq_len=4"); got.Truncate.PadTokens != 4 || got.BestFit.Rows != 1 {
		t.Errorf("got %+v", got)
	}
}
