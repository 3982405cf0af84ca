package vocab

import (
	"bytes"
	"compress/gzip"
	"runtime"
	"strings"
	"testing"
	"unicode/utf8"
)

func gzipped(content string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write([]byte(content))
	_ = w.Close()
	return out.String()
}

const lfsPointer = "version https://git-lfs.github.com/spec/v1\noid sha256:9e55\nsize 499723\n"

func TestDamageIsNamed(t *testing.T) {
	for _, c := range []struct{ file, want string }{
		{"", "it is empty"},
		{lfsPointer, "Git LFS pointer"},
		{gzipped(goodJSON), "compressed with gzip"},
		{"\n<!DOCTYPE html>\n<html>", "an HTML page"},
		{"\xff\xfe{\x00", "UTF-16"},
		{"the\nof\nand\n", "not a tokenizer of a known kind"},
		{"[PAD]\nthe\n", "has no [UNK]"},
		{`{"config":{"default_vocab_size":9,"default_num_special_tokens":3},"vocab":[]}`, "calls for 6 ranks, but it lists 0"},
		{specialPieces, "the settings that follow a SentencePiece model's pieces are missing"},
		{specialPieces + "\x0a\x7f", "cut short or corrupt after 3 pieces"},
		{model(specialPieces, "", field(0x12, "\xff\x00\x00\x00")), "normalization table is corrupt"},
		{"<unk>\t0\n<s>\t0\nlost\nb\t0\n", "line 3 is not a piece, a tab and a score"},
		{"<unk>\t0\n<s>\t0\n\nb\t0\n", "line 3 is not a piece, a tab and a score"},
		{"<unk>\t0\n<s>\t0\nb", "piece 2 has no tab and score"},
		{goodJSON[:40], "cut short or corrupt at byte 40 of 40"},
		{`{"architectures":[]}`, "has no model.vocab"},
		{`{"model":{"vocab":{"a":"b"}}}`, `"/model/vocab/a"`},
		{`{"a":0,"b":1.5}`, `the value at "/b"`},
		{`{"a":0,"b`, "cut short or corrupt at byte 9 of 9"},
		{strings.ReplaceAll(goodList, "\n", "\r"), "not a tokenizer of a known kind"},
		{decodedBy(`{"type":"CTC"}`, "a"), `decoder "CTC" is not supported`},
		{decodedBy(`{"type":"Replace","pattern":{"Regex":"(?<=a)"}}`, "a"), "Replace decoder is not supported"},
		{decodedBy(strings.Repeat(`{"type":"Fuse"},`, 32)+`{"type":"Fuse"}`, "a"), "33 steps"},
		{`{"a":0,"b":0}`, "two tokens have the id 0"},
		{`{"[UNK]":0,"##a":1}`, "use the tokenizer.json"},
		{goodRanks + "!!! 3\n", "line 4 is not a token in base64"},
		{goodLLMC[:100], "needs 1024 bytes, but the file has 100"},
		{llmc(3, 1, 0, "\x01a"), "version 3"},
		{goodLLMC + "x", "1 bytes follow the 3 tokens"},
		{"\x80\x04}\x8c\x0avocab_sizeK\x02s.", "no itos or stoi"},
		{"\x80\x04}\x8c\x04itos}K\x00K\x00ss.", "does not give each integer id one string"},
		{"\x80\x02}\x8c\x04itoscbuiltins\ndict\n)Rs.", "opcode 0x63), and pickles are never run"},
	} {
		_, err := files{"file": c.file}.load(t, "file")
		wantError(t, err, c.want)
		wantError(t, err, "file: ")
	}
}

func TestClaimsSizeNoTable(t *testing.T) {
	growing := strings.Repeat(`{"type":"Replace","pattern":{"String":"a"},"content":"aaaa"},`, 20)
	for _, c := range []struct{ file, want string }{
		{`{"a":0,"b":2000000}`, "token id 2000000 is outside"},
		{`{"a":-1}`, "token id -1 is outside"},
		{goodRanks + "YQ== 9007199254740993\n", "token id 9007199254740993 is outside"},
		{hf(`"added_tokens":[{"id":2147483647,"content":"x"}],`, "", "a"), "token id 2147483647 is outside"},
		{"\x80\x04}\x8c\x04itos}J\xff\xff\xff\x7f\x8c\x01ass.", "token id 2147483647 is outside"},
		{"\x80\x04}\x8c\x04itosX\xff\xff\xff\xff", "is cut short"},
		{llmc(2, 1<<31-1, 0, "\x01a"), "the header counts 2147483647 tokens, but its 1026 bytes hold 1"},
		{decodedBy(growing+`{"type":"Fuse"}`, "a"), "token 0 is longer than the limit"},
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := files{"file": c.file}.load(t, "file")
		runtime.ReadMemStats(&after)
		wantError(t, err, c.want)
		if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 1<<20 {
			t.Errorf("%s: allocated %d bytes", c.want, allocated)
		}
	}
}

func TestCutAtEveryByte(t *testing.T) {
	for _, file := range []string{goodModel, goodJSON, goodMap, goodLLMC, goodPickle, goodTekken} {
		for n := range len(file) {
			if v, err := (files{"file": file[:n]}).load(t, "file"); err == nil {
				t.Errorf("%q opens as %q", file[:n], describe(v))
			}
		}
	}
	// A list of lines cannot tell that its last ones are gone, but keeps the rest right.
	for _, file := range []string{goodList, goodRanks} {
		whole := mustLoad(t, file)
		for n := range len(file) {
			v, err := files{"file": file[:n]}.load(t, "file")
			for id := int64(0); err == nil && id < int64(v.Size()); id++ {
				if !bytes.Equal(v.Bytes(id), whole.Bytes(id)) {
					t.Errorf("%q opens as %q", file[:n], describe(v))
				}
			}
		}
	}
}

// fuzzParser holds that whatever parses can be used.
func fuzzParser(f *testing.F, parse parser, seeds ...string) {
	for _, seed := range seeds {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		parserFor(data[:min(len(data), headSize)])
		b := newBuilder("")
		if b.input = len(data); parse(b, data) != nil {
			return
		}
		v, err := b.finish("")
		if err != nil {
			return
		}
		for _, id := range []int64{v.BOS, v.EOS, v.Pad} {
			if id < None || id >= int64(v.Size()) {
				t.Errorf("the special id %d is not among %d", id, v.Size())
			}
		}
		v.Normalize("abＡ<s>é")
		ids := []int64{0, 1, 2, 3, 4, 5, 2, int64(v.Size()) - 1, int64(v.Size())}
		if text := v.AppendText(nil, ids, true); !utf8.Valid(text) {
			t.Errorf("the text %q is not valid", text)
		}
		checkAgainstNaive(t, v, ids, true)
	})
}

func FuzzSentencePiece(f *testing.F) {
	fuzzParser(f, parseSentencePiece, goodModel, model(specialPieces, "", field(0x12, charsMapOf())))
}

func FuzzTokenizerJSON(f *testing.F) {
	var seeds []string
	for _, c := range formatCases {
		if strings.Contains(c.file, `"model"`) {
			seeds = append(seeds, c.file)
		}
	}
	fuzzParser(f, parseTokenizerJSON, seeds...)
}

func FuzzCompanion(f *testing.F) {
	fuzzParser(f, func(b *builder, data []byte) error {
		b.add(0, []byte("a"), Text)
		return parseCompanion(b, configName, data)
	}, `{"added_tokens_decoder":{"3":{"content":"<p>","special":true}},"pad_token":{"content":"<p>"},"bos_token":null,"eos_token":"a"}`)
}

func FuzzPieceList(f *testing.F)  { fuzzParser(f, parsePieceList, goodList) }
func FuzzPieceMap(f *testing.F)   { fuzzParser(f, parsePieceMap, goodMap) }
func FuzzRankFile(f *testing.F)   { fuzzParser(f, parseRankFile, goodRanks) }
func FuzzLLMC(f *testing.F)       { fuzzParser(f, parseLLMC, goodLLMC) }
func FuzzMetaPickle(f *testing.F) { fuzzParser(f, parseMetaPickle, goodPickle) }
func FuzzWordList(f *testing.F)   { fuzzParser(f, parseWordList, goodWords) }
func FuzzTekken(f *testing.F)     { fuzzParser(f, parseTekken, goodTekken) }
