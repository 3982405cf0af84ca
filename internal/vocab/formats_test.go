package vocab

import (
	"slices"
	"strings"
	"testing"
)

const minusOne = "\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01"

func decodedBy(decoders string, pieces ...string) string {
	return hf(`"decoder":{"type":"Sequence","decoders":[`+decoders+`]},`, "", pieces...)
}

var formatCases = []struct{ name, file, want string }{
	{"model", goodModel, "<unk>:unk|<s>:special|</s>:special|<0xE5>:byte| a b|<0x41> 1 2 -1 dummy"},
	{"model without a dummy prefix", model(specialPieces, "", "\x18\x00"), "<unk>:unk|<s>:special|</s>:special 1 2 -1"},
	{"model whose space trails", model(specialPieces+piece("a▁", 1), "\xc0\x01\x01", ""), "<unk>:unk|<s>:special|</s>:special|a  1 2 -1"},
	{
		"model with T5's ids", model(piece("<pad>", 3)+piece("</s>", 4)+piece("<unk>", 2), "\xc8\x02"+minusOne+"\xd0\x02\x01\xd8\x02\x00", ""),
		"<pad>:special|</s>:special|<unk>:unk -1 1 0 dummy",
	},
	{"model whose default ids are words", model(piece("<unk>", 2)+piece("a", 1)+piece("b", 1), "", ""), "<unk>:unk|a|b -1 -1 -1 dummy"},
	{"piece list", goodList, "<unk>:unk|<s>:special|</s>:special|\n|\t|<0xE5>:byte| a|;\r 1 2 -1 dummy"},

	{"ByteLevel", goodJSON, "a| b|<0xE5><0x9C>|<|endoftext|>:special 3 3 -1"},
	{"Metaspace", decodedBy(`{"type":"Metaspace","replacement":"_","prepend_scheme":"first"}`, "_a", "b"), " a|b -1 -1 -1 dummy"},
	{"Metaspace, never", decodedBy(`{"type":"Metaspace","prepend_scheme":"never"}`, "▁a"), " a -1 -1 -1"},
	{"Metaspace, old style", decodedBy(`{"type":"Metaspace","add_prefix_space":false}`, "▁a"), " a -1 -1 -1"},
	{
		"Llama's sequence", decodedBy(`{"type":"Replace","pattern":{"String":"▁"},"content":" "},{"type":"ByteFallback"},
			{"type":"Fuse"},{"type":"Strip","content":" ","start":1,"stop":0}`, "▁▁a", "<0x0A>"),
		"  a|\n:byte -1 -1 -1 dummy",
	},
	{"Replace by pattern", decodedBy(`{"type":"Replace","pattern":{"Regex":"z+"},"content":"$1"}`, "azzb", "<0x0A>"), "a$1b|<0x0A> -1 -1 -1"},
	{"Strip on each piece", decodedBy(`{"type":"Strip","content":"_","start":1,"stop":2}`, "__a___"), "_a_ -1 -1 -1"},
	{"WordPiece", decodedBy(`{"type":"WordPiece","prefix":"##","cleanup":true}`, "[CLS]", "[SEP]", "a", "##b", "."), " [CLS]| [SEP]| a|b|. -1 -1 -1 dummy"},
	{"BPEDecoder", decodedBy(`{"type":"BPEDecoder","suffix":"</w>"}`, "a</w>", "b"), "a |b -1 -1 -1"},
	{"no decoder, byte level", hf(`"pre_tokenizer":{"type":"ByteLevel"},`, "", "Ġa"), " a -1 -1 -1"},
	{"no decoder, words", hf("", `"type":"WordLevel","unk_token":"?",`, "a", "?"), " a| ?:unk -1 -1 -1 dummy"},
	{
		"Unigram", `{"decoder":{"type":"Metaspace"},"model":{"unk_id":1,"vocab":[["</s>",0],["<u>",0.0],["▁a",-1e1]]}}`,
		"</s>:special|<u>:unk| a -1 0 -1 dummy",
	},
	{
		"added tokens override and extend",
		hf(`"added_tokens":[{"id":1,"content":"<s>","special":true},{"id":3,"content":"é"},{"id":4,"content":"  "}],"decoder":{"type":"ByteLevel"},`, "", "a", "b"),
		"a|<s>:special|\uFFFD:unused|é|   1 -1 -1",
	},
	{
		"an added token gains the prepended space",
		hf(`"added_tokens":[{"id":1,"content":"x","normalized":true},{"id":2,"content":"y"}],"normalizer":{"type":"Prepend","prepend":"▁"},`, "", "a"),
		"a| x|y -1 -1 -1 dummy",
	},

	{"vocab.json", goodMap, "a| b|\n<0xAD>|<|endoftext|>:special 3 3 -1"},
	{"vocab.json of SentencePiece", `{"<s>":0,"▁é":1}`, "<s>:special| é 0 -1 -1 dummy"},
	{"vocab.json of characters", `{" ":0,"é":1,"Ġ":2}`, " |é|Ġ -1 -1 -1"},
	{"vocab.json with word ends", `{"Ġ":0,"Ã©</w>":1}`, " |é  -1 -1 -1"},
	{"ranks", goodRanks, "a| b|<0xE5><0x9C> -1 -1 -1"},
	{"ranks out of order", "Yg== 2\n\nYQ== 0\n= 3", "a|\uFFFD:unused|b| -1 -1 -1"},
	{"vocab.txt", goodWords, "[PAD]:special|[UNK]:unk|[CLS]:special|[SEP]:special| a|b|. 2 3 0 dummy"},
	{"tekken", goodTekken, "<unk>:unk|<s>:special|</s>:special|[INST]:special|a 1 2 -1"},
	{
		"tekken with its special tokens", `{"special_tokens":[{"rank":0,"token_str":"</s>","is_control":true}],` + goodTekken[1:],
		"</s>:special|<SPECIAL_1>:special|<SPECIAL_2>:special|<SPECIAL_3>:special|a -1 0 -1",
	},
	{"llm.c", goodLLMC, "a|<0xE5><0x9C>|EOT:special 2 2 -1"},
	{"llm.c, version 1", llmc(1, 1, 0, "\x01a"), "a -1 -1 -1"},
	{"meta.pkl", goodPickle, "\n|é -1 -1 -1"},
	{"meta.pkl with a list", "\x80\x02}q\x00X\x04\x00\x00\x00itosq\x01]q\x02(X\x01\x00\x00\x00aX\x01\x00\x00\x00bes.", "a|b -1 -1 -1"},
	{"meta.pkl with stoi alone", "\x80\x04}\x8c\x04stoi}(\x8c\x01aM\x01\x00\x8c\x01bJ\x00\x00\x00\x00us.", "b|a -1 -1 -1"},
}

func TestFormats(t *testing.T) {
	for _, c := range formatCases {
		t.Run(c.name, func(t *testing.T) {
			if got := describe(mustLoad(t, c.file)); got != c.want {
				t.Errorf("got  %q\nwant %q", got, c.want)
			}
		})
	}
}

func TestTextFormatsAsEditorsSaveThem(t *testing.T) {
	for _, file := range []string{goodList, goodJSON, goodMap, goodRanks, goodWords, goodTekken} {
		want := describe(mustLoad(t, file))
		for name, saved := range map[string]string{
			"BOM":              "\uFEFF" + file,
			"CRLF":             strings.ReplaceAll(file, "\n", "\r\n"),
			"no final newline": strings.TrimSuffix(file, "\n"),
			"empty last lines": file + "\n\n",
		} {
			if got := describe(mustLoad(t, saved)); got != want {
				t.Errorf("%s: got %q, want %q", name, got, want)
			}
		}
	}
}

func TestCompanions(t *testing.T) {
	main := hf(`"added_tokens":[{"id":1,"content":"<|endoftext|>","special":true},{"id":2,"content":"<end>","special":true}],`, "", "!")
	const table = "!|<|endoftext|>:special|<end>:special"
	for _, c := range []struct {
		name       string
		companions files
		want       string
	}{
		{"none", files{}, table + " 1 1 -1"},
		{"strings and null", files{configName: `{"bos_token":null,"eos_token":"<end>","pad_token":"!"}`}, table + " -1 2 0"},
		{"an object, after a BOM", files{configName: "\uFEFF" + `{"eos_token":{"content":"<end>"}}`}, table + " 1 2 -1"},
		{"a name that is no token", files{configName: `{"eos_token":"<gone>"}`}, table + " 1 -1 -1"},
		{"the config has the last word", files{specialMapName: `{"bos_token":"<end>","eos_token":"<end>"}`, configName: `{"bos_token":null}`}, table + " -1 2 -1"},
		{"added_tokens_decoder", files{configName: `{"added_tokens_decoder":{"3":{"content":"<p>","special":true}},"pad_token":"<p>"}`}, table + "|<p>:special 1 1 3"},
		{"added_tokens.json", files{addedTokensName: `{"<end>":2,"new":3}`}, table + "|new 1 1 -1"},
	} {
		c.companions["tokenizer.json"] = main
		if got := describe(c.companions.mustLoad(t, "tokenizer.json")); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
	_, err := files{"tokenizer.json": main, configName: `{"eos_token":`}.load(t, "tokenizer.json")
	wantError(t, err, "tokenizer_config.json: its JSON is cut short")
}

func TestEveryListedEOS(t *testing.T) {
	main := hf(`"added_tokens":[{"id":1,"content":"<|endoftext|>","special":true},{"id":2,"content":"<end>","special":true}],`, "", "!")
	for _, c := range []struct {
		config, generation string
		want               []int64
	}{
		{`{}`, `{"eos_token_id":null}`, []int64{1}},
		{`{}`, `{"eos_token_id":2}`, []int64{1, 2}},
		{`{"eos_token":"<end>"}`, `{"eos_token_id":[1,2,1,99]}`, []int64{2, 1}},
		{`{"eos_token":null}`, `{"eos_token_id":[99,2]}`, []int64{2}},
	} {
		v := files{"tokenizer.json": main, configName: c.config, generationName: c.generation}.mustLoad(t, "tokenizer.json")
		if !slices.Equal(v.EOSIDs, c.want) || v.EOS != c.want[0] {
			t.Errorf("%s, %s: got %v and EOS %d, want %v", c.config, c.generation, v.EOSIDs, v.EOS, c.want)
		}
	}
}

func TestAddedID(t *testing.T) {
	json := hf(`"added_tokens":[{"id":1,"content":"<s>","special":true},{"id":2,"content":"<think>"}],`, "", "a")
	for file, want := range map[string]map[string]int64{
		json:      {"<s>": 1, "<think>": 2, "a": None, "": None},
		goodModel: {"<unk>": 0, "</s>": 2, "<0x41>": 5, "▁a▁b": None},
	} {
		for text, id := range want {
			if got := mustLoad(t, file).AddedID(text); got != id {
				t.Errorf("%q has the id %d, want %d", text, got, id)
			}
		}
	}
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got error %v, want one with %q", err, part)
	}
}
