package api

import (
	"slices"
	"strings"
	"testing"

	"laltweb/internal/analysis/checks"
	"laltweb/internal/catalog"
	"laltweb/internal/encode/encodetest"
	"laltweb/internal/format/lalt/lalttest"
)

func TestWrongTokenizer(t *testing.T) {
	var wordByWord []int64
	for word := range strings.FieldsSeq(encodetest.Prose) {
		wordByWord = slices.Concat(wordByWord, encodetest.Encode(t, "cl100k_base", word), encodetest.Encode(t, "cl100k_base", " "))
	}
	s := serveFiles(t, files{
		"right.bin": lalttest.File(100277, encodetest.Documents(t, "cl100k_base")...),
		"other.bin": lalttest.File(100277, encodetest.Documents(t, "gpt2")...),
		"words.bin": lalttest.File(100277, wordByWord),
		"few.bin":   lalttest.File(100277, wordByWord[:20]),
	}, withSettings(catalog.Settings{Tokenizer: "cl100k_base"}))
	type report struct {
		Findings []struct {
			Code, Message string
			Count         int
		}
		Skipped []checks.Skipped
	}
	for name, want := range map[string]string{"right": "", "other": "gpt2 fits: it keeps 100%", "words": "a word at a time", "few": "skipped: needs"} {
		var said string
		got := fetch[report](s, name+"/findings")
		for _, f := range got.Findings {
			if f.Code == "wrong_tokenizer" && f.Count == 1 {
				said = f.Message
			}
		}
		for _, skipped := range got.Skipped {
			if skipped.Code == "wrong_tokenizer" {
				said = "skipped: " + skipped.Reason
			}
		}
		if !strings.Contains(said, want) || want == "" && said != "" {
			t.Errorf("%s: got %q, want %q", name, said, want)
		}
	}
}
