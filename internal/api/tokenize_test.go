package api

import (
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/pkoukk/tiktoken-go-loader/assets"

	"laltweb/internal/catalog"
	"laltweb/internal/dataset"
	"laltweb/internal/dataset/datasettest"
	"laltweb/internal/encode/encodetest"
	"laltweb/internal/format/lalt/lalttest"
	"laltweb/internal/tensor"
)

func TestTokenize(t *testing.T) {
	s := serveFiles(t, smallSet, withSettings(catalog.Settings{Tokenizer: "gpt2"}))
	const want = `{"tokens":[15496,10263,250,108,50256],"spans":[{"n":1,"text":"Hello","kind":"text"},` +
		`{"n":3,"text":" 地","kind":"text"},{"n":1,"text":"<|endoftext|>","kind":"special"}]}`
	s.wantJSON("small/tokenize?text="+url.QueryEscape("Hello 地<|endoftext|>"), want)
	if r := s.do(http.MethodPost, "small/tokenize", `{"text":"Hello 地<|endoftext|>"}`); strings.TrimSpace(string(r.body)) != want {
		t.Errorf("by POST: %s", r.body)
	}
	s.wantJSON("small/tokenize?text=", `{"tokens":[],"spans":[]}`)
	s.wantProblem("small/tokenize?text=%FF", 400, "UTF-8")
	long, _ := json.Marshal(map[string]string{"text": strings.Repeat("a", 3<<20)})
	if r := s.do(http.MethodPost, "small/tokenize", string(long)); r.StatusCode != http.StatusBadRequest || !strings.Contains(string(r.body), "over_limit") {
		t.Errorf("a long text: %.200s", r.body)
	}

	serveFiles(t, smallSet).wantProblem("small/tokenize?text=a", 400, "--tokenizer")
	unknown := files{"a.bin": lalttest.File(2, []int64{0, 1}), "a.tiktoken": []byte("YQ== 0\nYg== 1\n")}
	serveFiles(t, unknown).wantProblem("a/tokenize?text=a", 422, "does not hold the pattern")
}

func encodedProse(t *testing.T, tokenizer string) (ids []int64, documents int64) {
	all := encodetest.Documents(t, tokenizer)
	return slices.Concat(all...), int64(len(all))
}

func TestHeaderlessFileGetsTheBuiltinTokenizerThatFits(t *testing.T) {
	gpt2, documents := encodedProse(t, "gpt2")
	cl100k, _ := encodedProse(t, "cl100k_base")
	shifted := slices.Clone(gpt2)
	for i := range shifted {
		shifted[i] /= 2
	}
	s := serveFiles(t, files{
		"nano.bin": datasettest.Encode(tensor.Uint16, gpt2...), "wide.bin": datasettest.Encode(tensor.Uint32, cl100k...),
		"other.bin": datasettest.Encode(tensor.Uint16, shifted...), "few.bin": datasettest.Encode(tensor.Uint16, slices.Repeat(gpt2[:2], 500)...),
	})
	for name, want := range map[string]string{"nano": "gpt2", "wide": "cl100k_base"} {
		stats := fetch[catalog.Stats](s, name)
		if stats.Tokenizer == nil || stats.Tokenizer.Name != want || *stats.Unit != dataset.Document || *stats.Samples != documents ||
			!strings.Contains(stats.Assumed[0], "tokenizer "+want) {
			t.Errorf("%s: %s", name, s.get(name).body)
		}
	}
	for _, name := range []string{"other", "few"} {
		if stats := fetch[catalog.Stats](s, name); stats.Tokenizer != nil {
			t.Errorf("%s gets %s", name, stats.Tokenizer.Name)
		}
	}
}

func TestNearbyTokenizerIsChosenByFit(t *testing.T) {
	ids, _ := encodedProse(t, "cl100k_base")
	foreign, _ := encodedProse(t, "o200k_base")
	content := files{"ours.bin": datasettest.Encode(tensor.Uint32, ids...), "foreign.bin": datasettest.Encode(tensor.Uint32, foreign...)}
	content["a.tiktoken"], _ = assets.Assets.ReadFile("r50k_base.tiktoken")
	content["b.tiktoken"], _ = assets.Assets.ReadFile("cl100k_base.tiktoken")
	s := serveFiles(t, content)
	if stats := fetch[catalog.Stats](s, "ours"); stats.Tokenizer == nil || stats.Tokenizer.Name != "b.tiktoken" {
		t.Errorf("got %s", s.get("ours").body)
	}
	if stats := fetch[catalog.Stats](s, "foreign"); stats.Tokenizer != nil || !strings.Contains(stats.Assumed[0], "holds several") {
		t.Errorf("got %s", s.get("foreign").body)
	}
}
