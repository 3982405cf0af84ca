package api

import (
	"encoding/binary"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"laltweb/internal/catalog"
	"laltweb/internal/format/lalt/lalttest"
)

type sampleJSON struct {
	Index, Length, Start int64
	Truncated            bool
	Tokens               []int64
	Text                 string
}

type sampleList struct {
	Total             int64
	Next              string
	Seed, Step, Epoch int64
	Samples           []sampleJSON
}

func (l sampleList) indices() (indices []int64) {
	for _, sample := range l.Samples {
		indices = append(indices, sample.Index)
	}
	return indices
}

// Its lengths are 3, 0, 5, 1 and 3.
var smallSet = files{"small.bin": lalttest.File(256, idsOf("abc"), nil, idsOf("hello"), idsOf("x"), idsOf("xyz"))}

func TestSample(t *testing.T) {
	s := serveFiles(t, smallSet, withByteTokenizer)
	s.wantJSON("small/samples/0", `{"index":0,"length":3,"start":0,"truncated":false,"tokens":[97,98,99]}`)
	s.wantJSON("small/samples/1?include=text,spans,labels",
		`{"index":1,"length":0,"start":0,"truncated":false,"tokens":[],"text":"","spans":[],"labels":null}`)
	s.wantJSON("small/samples/-3?start=1&max_len=2&include=text&include=source",
		`{"index":2,"length":5,"start":1,"truncated":true,"tokens":[101,108],"text":"el","source":{"shard":"small.bin","index":2,"offset":32}}`)
	s.wantJSON("small/samples/2?start=9", `{"index":2,"length":5,"start":5,"truncated":false,"tokens":[]}`)
	s.wantProblem("small/samples/5", 404, "has 5")
	s.wantProblem("small/samples/-6", 404, "no sample -6")
	s.wantProblem("smal/samples/0", 404, "there are: small")
}

func TestIDsComeAsStored(t *testing.T) {
	s := serveFiles(t, files{"wild.bin": lalttest.File(10, []int64{0, 9, 10, 99999, 262143, 262144, -1, -2147483648, 2147483647})})
	s.wantJSON("wild/samples/0",
		`{"index":0,"length":9,"start":0,"truncated":false,"tokens":[0,9,10,99999,262143,262144,-1,-2147483648,2147483647]}`)
	s.wantProblem("wild/samples/0?include=text", 400, "--tokenizer")
}

func TestCharacterOverTwoTokens(t *testing.T) {
	s := serveFiles(t, files{
		"zh.bin":      lalttest.File(2, []int64{0, 1}),
		"zh.tiktoken": []byte("5Zw= 0\nsA== 1\n"), // E5 9C, and B0
	})
	s.wantJSON("zh/samples/0?include=spans",
		`{"index":0,"length":2,"start":0,"truncated":false,"tokens":[0,1],"spans":[{"n":2,"text":"地","kind":"text"}]}`)
	s.wantJSON("zh/samples/0?include=spans&max_len=1",
		`{"index":0,"length":2,"start":0,"truncated":true,"tokens":[0],"spans":[{"n":1,"text":"<0xE5><0x9C>","kind":"invalid"}]}`)
}

func TestTextFromDataStaysText(t *testing.T) {
	hostile := "a<b <s> \"q\" 100% #?\n\u200f"
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no such file names")
	}
	s := serveFiles(t, files{hostile + ".bin": lalttest.File(256, idsOf(hostile+"\x00\\"))}, withByteTokenizer)
	got := fetch[struct {
		Text   string
		Source struct{ Shard string }
	}](s, url.PathEscape(hostile)+"/samples/0?include=text,source")
	if got.Text != hostile+"\x00\\" || got.Source.Shard != hostile+".bin" {
		t.Errorf("got %q", got)
	}
	if want := `laltweb_dataset_samples{dataset="a<b <s> \"q\" 100% #?\n` + "\u200f\"} 1\n"; !strings.Contains(string(s.get("/metrics").body), want) {
		t.Errorf("the metrics lack %q", want)
	}
}

func TestSampleLists(t *testing.T) {
	s := serveFiles(t, smallSet)
	for query, want := range map[string][]int64{
		"":                           {0, 1, 2, 3, 4},
		"offset=9":                   nil,
		"length=3":                   {0, 4},
		"length=1..3":                {0, 3, 4},
		"length=..1":                 {1, 3},
		"length=6..":                 nil,
		"sort=length":                {1, 3, 0, 4, 2},
		"sort=-length":               {2, 0, 4, 3, 1},
		"sort=-length&length=..3":    {0, 4, 3, 1},
		"sort=length&offset=3&_t=17": {4, 2},
	} {
		var got []int64
		for next := "?limit=2&" + query; next != ""; {
			page := fetch[sampleList](s, "small/samples"+next)
			got, next = append(got, page.indices()...), page.Next
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", query, got, want)
		}
	}
	s.wantJSON("small/samples?limit=0&length=3..", `{"total":3,"next":null,"samples":[]}`)
}

func TestSamplesOfTwoToTheThirtyTokens(t *testing.T) {
	const length, record = 1 << 30, 4 + 4<<30
	dir := t.TempDir()
	file, err := os.Create(filepath.Join(dir, "giant.bin"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	for offset, value := range map[int64]uint32{0: 0x544c414c, 4: 3, 8: 100, 12: length, 12 + record: length, 12 + 2*record: length, 8 + 3*record: 77} {
		if _, err := file.WriteAt(binary.LittleEndian.AppendUint32(nil, value), offset); err != nil {
			t.Fatal(err)
		}
	}
	s := servePath(t, dir)
	if stats := fetch[catalog.Stats](s, "giant"); stats.State != catalog.Ready || *stats.Tokens != 3_221_225_472 {
		t.Errorf("got %s", s.get("giant").body)
	}
	s.wantJSON("giant/samples/2?start=1073741822", `{"index":2,"length":1073741824,"start":1073741822,"truncated":false,"tokens":[0,77]}`)
	s.wantJSON("giant/locate?token=3221225471", `{"index":2,"position":1073741823}`)
	s.wantProblem("giant/samples", 400, "max_len")
	s.wantProblem("giant/batch?format=npy", 400, "max_len")
	if body := string(s.get("giant/samples/0").body); !strings.Contains(body[:80], `"truncated":true`) || strings.Count(body, "0,") < maxIDs {
		t.Errorf("a sample over the limit is not cut there: %.80s, %d bytes", body, len(body))
	}
}
