package encode_test

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"laltweb/internal/encode/encodetest"
	"laltweb/internal/vocab"
)

// The ids are tiktoken's.
func TestGPT2(t *testing.T) {
	want := []int64{15496, 11, 220, 995, 0, 50256}
	if got := mustEncode(t, encoderOf(t, "gpt2"), "Hello,  world!<|endoftext|>"); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestByteLevelTokenizersLoseNoText(t *testing.T) {
	texts := append(randomTexts(3, 200), strings.Repeat("ab", 200_000), strings.Repeat(" ", 400_000)+"a")
	for _, name := range []string{"gpt2", "bytes"} {
		e := encoderOf(t, name)
		var callers sync.WaitGroup
		for part := range slices.Chunk(texts, 60) {
			callers.Go(func() {
				for _, text := range part {
					if ids, err := e.Append(nil, text); err != nil || string(e.Vocabulary().AppendText(nil, ids, true)) != text {
						t.Errorf("%s loses %.80q (%v)", name, text, err)
					}
				}
			})
		}
		callers.Wait()
	}
}

// tokenizerJSON has the given members, and a small BPE model with more.
func tokenizerJSON(members, modelMembers string) map[string]string {
	return map[string]string{"tokenizer.json": `{"added_tokens":[{"id":4,"content":"<s>","special":true,"lstrip":true}],` + members +
		`"model":{` + modelMembers + `"vocab":{"a":0,"b":1,"ab":2,"▁":3},"merges":["a b"]}}`}
}

func TestWhatIsNotImplementedIsNamed(t *testing.T) {
	for want, files := range map[string]map[string]string{
		`pre-tokenizer "UnicodeScripts"`: tokenizerJSON(`"pre_tokenizer":{"type":"UnicodeScripts"},`, ""),
		`normalizer "Future"`:            tokenizerJSON(`"normalizer":{"type":"Future"},`, ""),
		"the group (?<=":                 tokenizerJSON(`"pre_tokenizer":{"type":"Split","pattern":{"Regex":"(?<=a)b"},"behavior":"Isolated"},`, ""),
		"dropout":                        tokenizerJSON("", `"dropout":0.1,`),
		`model "Future"`:                 tokenizerJSON("", `"type":"Future",`),
		"no merges.txt":                  {"vocab.json": `{"Ġ":0}`},
		`"CLIPTokenizer"`:                {"vocab.json": `{"Ġ":0}`, "merges.txt": "", "tokenizer_config.json": `{"tokenizer_class":"CLIPTokenizer"}`},
		"does not hold the pattern":      {"a.tiktoken": "YQ== 0\nYg== 1\n"},
		"use the .model":                 {"a.vocab": "<unk>\t0\n▁a\t0\n"},
	} {
		_, err := fromFiles(t, files)
		if _, ok := errors.AsType[vocab.CannotEncode](err); !ok || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestCharacterTable(t *testing.T) {
	e, err := fromFiles(t, map[string]string{"meta.pkl": "\x80\x04}\x8c\x04itos](\x8c\x01\n\x8c\x02ées."})
	if err != nil {
		t.Fatal(err)
	}
	if got := mustEncode(t, e, "éé\n"); !slices.Equal(got, []int64{1, 1, 0}) {
		t.Errorf("got %v", got)
	}
	if _, err := e.Append(nil, "éx"); err == nil || !strings.Contains(err.Error(), `no token for "x"`) {
		t.Errorf("got %v", err)
	}
}

func TestFit(t *testing.T) {
	gpt2, text := encoderOf(t, "gpt2"), encodetest.Prose+strings.Join(sentences, " ")
	own := mustEncode(t, gpt2, text)
	var wordByWord []int64
	for word := range strings.FieldsSeq(text) {
		wordByWord = slices.Concat(wordByWord, mustEncode(t, gpt2, word), mustEncode(t, gpt2, " "))
	}
	for name, c := range map[string]struct {
		ids  []int64
		fits bool
	}{
		"its own":                {own, true},
		"padded with zeros":      {slices.Concat(own, make([]int64, 5000)), true},
		"with image placeholder": {slices.Concat(own[:100], []int64{-200}, own[100:]), true},
		"word by word":           {wordByWord, false},
		"another tokenizer's":    {mustEncode(t, encoderOf(t, "cl100k_base"), text), false},
	} {
		if fit := gpt2.Fit(c.ids); fit.ShareOfAll() >= 0.99 != c.fits || !c.fits && fit.Share() > 0.95 {
			t.Errorf("%s: %+v", name, fit)
		}
	}
}

func TestWindowsCutInsideCharactersFit(t *testing.T) {
	e, random := encoderOf(t, "gpt2"), rand.New(rand.NewPCG(1, 1))
	ids := mustEncode(t, e, strings.Repeat(sentences[3], 10))
	for range 100 {
		if fit := e.Fit(ids[random.IntN(len(ids)-30):][:30]); fit.Tried == 0 || fit.Survived != fit.Tried {
			t.Fatalf("got %+v", fit)
		}
	}
}

// fuzzFile holds that whatever compiles gives ids of its own vocabulary.
func fuzzFile(f *testing.F, name string, seeds ...string) {
	for _, seed := range seeds {
		f.Add(seed, "ab <s>É 12,地\n")
	}
	f.Fuzz(func(t *testing.T, file, text string) {
		e, err := fromFiles(t, map[string]string{name: file})
		if err != nil {
			return
		}
		ids, err := e.Append(nil, text)
		if err == nil && slices.ContainsFunc(ids, func(id int64) bool { return e.Vocabulary().Kind(id) == vocab.Outside }) {
			t.Errorf("%v are not all among %d", ids, e.Vocabulary().Size())
		}
		if fit := e.Fit(append(ids, 0, 1, 2, 3)); fit.Survived > fit.Tried {
			t.Errorf("got %+v", fit)
		}
	})
}

func FuzzTokenizerJSON(f *testing.F) {
	steps := `"normalizer":{"type":"Sequence","normalizers":[{"type":"BertNormalizer","lowercase":true},{"type":"Prepend","prepend":"▁"},` +
		`{"type":"Replace","pattern":{"Regex":" +"},"content":"▁"}]},"pre_tokenizer":{"type":"Sequence","pretokenizers":[{"type":"Digits"},` +
		`{"type":"Split","pattern":{"String":","},"behavior":"Contiguous"},{"type":"Metaspace"},{"type":"ByteLevel"}]},`
	fuzzFile(f, "tokenizer.json",
		tokenizerJSON(steps, `"unk_token":"a","byte_fallback":true,`)["tokenizer.json"],
		tokenizerJSON("", `"type":"WordPiece","unk_token":"a","max_input_chars_per_word":9,`)["tokenizer.json"],
		`{"model":{"unk_id":0,"vocab":[["<unk>",0],["a",-1.5],["ab",-2]]}}`,
		`{"config":{"pattern":"\\S+","default_vocab_size":3,"default_num_special_tokens":1},`+
			`"vocab":[{"rank":0,"token_bytes":"YQ=="},{"rank":1,"token_bytes":"Yg=="}]}`,
		"[PAD]\n[UNK]\na\n##b\n")
}

func FuzzSentencePiece(f *testing.F) {
	piece := func(text string, pieceType byte) string {
		return "\x0a" + string(rune(len(text)+9)) + "\x0a" + string(rune(len(text))) + text + "\x15\x00\x00\x80\xbf\x18" + string(pieceType)
	}
	pieces := piece("<unk>", 2) + piece("<s>", 4) + piece("▁", 1) + piece("a", 1) + piece("ab", 1) + piece("<0x0A>", 6)
	fuzzFile(f, "tokenizer.model", pieces+"\x12\x02\x18\x01\x1a\x00", pieces+"\x12\x05\x18\x02\x98\x02\x01\x1a\x02\x20\x00")
}

func BenchmarkEncode(b *testing.B) {
	for _, name := range []string{"gpt2", "o200k_base"} {
		e, text := encoderOf(b, name), encodetest.Prose
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				mustEncode(b, e, text)
			}
		})
	}
}
