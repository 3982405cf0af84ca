package vocab

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

// naiveDecode joins all the bytes first, and only then looks for the characters.
func naiveDecode(v *Vocabulary, ids []int64, atStart bool) (text string, spans []Span) {
	var joined string
	var ends []int
	strip := atStart && v.DummySpace()
	for _, id := range ids {
		piece := string(v.Bytes(id))
		if strip && v.Kind(id) != Special {
			piece, strip = strings.TrimPrefix(piece, " "), false
		}
		joined += piece
		ends = append(ends, len(joined))
	}
	boundary := map[int]bool{len(joined): true}
	for at := range joined {
		boundary[at] = true
	}
	start, n := 0, 0
	for i, end := range ends {
		if n++; !boundary[end] {
			continue
		}
		part := joined[start:end]
		span := Span{N: n, Text: []byte{}, Kind: spanKinds[v.Kind(ids[i+1-n])]}
		for at, r := range part {
			if r == utf8.RuneError && !strings.HasPrefix(part[at:], "\uFFFD") {
				span.Text, span.Kind = fmt.Appendf(span.Text, "<0x%02X>", part[at]), "invalid"
			} else {
				span.Text = utf8.AppendRune(span.Text, r)
			}
		}
		spans, start, n = append(spans, span), end, 0
	}
	return string([]rune(joined)), spans
}

func spell(span Span) string { return fmt.Sprintf("%d %s %s;", span.N, span.Kind, span.Text) }

func spellSpans(v *Vocabulary, ids []int64, atStart bool) (spelled string) {
	for span := range v.Spans(ids, atStart) {
		spelled += spell(span)
	}
	return spelled
}

func checkAgainstNaive(t *testing.T, v *Vocabulary, ids []int64, atStart bool) {
	t.Helper()
	text, spans := naiveDecode(v, ids, atStart)
	for _, room := range []int{0, 17, 1000} {
		if got := v.AppendText(slices.Grow([]byte("\xe5"), room), ids, atStart); string(got) != "\xe5"+text {
			t.Fatalf("%v: got the text %q, want %q", ids, got[1:], text)
		}
	}
	var want string
	for _, span := range spans {
		want += spell(span)
	}
	if got := spellSpans(v, ids, atStart); got != want {
		t.Fatalf("%v: got the spans %q, want %q", ids, got, want)
	}
}

func awkwardVocabulary(t *testing.T) *Vocabulary {
	pieces := specialPieces
	for _, text := range []string{
		"▁a", "\xe5", "\x9c", "\xb0", "\xe5\x9c", "\xb0\xe5", "▁\xf0", "\x9f", "\x91\x8b!", "", "▁",
		"\xed", "\xa0", "\xc0", "\uFFFD", "sixteen bytes...", "seventeen bytes..",
	} {
		pieces += piece(text, 1)
	}
	return mustLoad(t, model(pieces, "", ""))
}

func TestTextAndSpansMatchNaive(t *testing.T) {
	v, random := awkwardVocabulary(t), rand.New(rand.NewPCG(1, 1))
	for range 20_000 {
		ids := make([]int64, random.IntN(10))
		for i := range ids {
			ids[i] = random.Int64N(int64(v.Size())+2) - 1
		}
		checkAgainstNaive(t, v, ids, random.IntN(2) == 0)
	}
}

func TestSpans(t *testing.T) {
	v := awkwardVocabulary(t)
	for want, ids := range map[string][]int64{
		"1 special <s>;1 text a;1 text  a;1 special </s>;": {1, 3, 3, 2},
		"3 text 地;2 text 地;":                               {4, 5, 6, 7, 6},
		"1 invalid <0xB0>;1 invalid <0xE5><0x9C>;":         {6, 7},
		"1 special <unk>;1 text  a;":                       {0, 3},
		"1 unknown \uFFFD;1 unknown \uFFFD;":               {-1, 1 << 53},
	} {
		if got := spellSpans(v, ids, true); got != want {
			t.Errorf("%v: got %q, want %q", ids, got, want)
		}
	}
}

func TestNormalize(t *testing.T) {
	normalizedBy := func(normalizer string) string {
		added := `"added_tokens":[{"id":1,"content":"[S]","special":true},{"id":2,"content":"[S]X"},{"id":3,"content":"Y","normalized":true}],`
		return hf(added+`"normalizer":`+normalizer+",", "", "a")
	}
	rule := field(0x12, charsMapOf())
	for _, c := range []struct{ file, query, want string }{
		{goodModel, "：A", "：A"},
		{model(specialPieces, "", rule), "aab é\x00b", "122 é\x00b"},
		{model(specialPieces+piece("<a>", 4), "", rule), "a<a>a", "1<a>1"},
		{goodList, "：～ﬁ", ":～fi"},
		{goodList + "～～\t0\n", "：", ":"},
		{goodList + "，\t0\n", "：", "："},
		{normalizedBy(`null`), "：A", "：A"},
		{normalizedBy(`{"type":"NFC"}`), "e\u0301：", "é："},
		{normalizedBy(`{"type":"NFKC"}`), "e\u0301：", "é:"},
		{normalizedBy(`{"type":"Sequence","normalizers":[{"type":"NFKD"},{"type":"StripAccents"}]}`), "É：", "E:"},
		{normalizedBy(`{"type":"Lowercase"}`), "A[S]B[S]XY", "a[S]b[S]Xy"},
		{normalizedBy(`{"type":"BertNormalizer","lowercase":true,"strip_accents":null}`), "É", "e"},
		{normalizedBy(`{"type":"BertNormalizer","lowercase":true,"strip_accents":false}`), "É", "é"},
		{normalizedBy(`{"type":"Precompiled","precompiled_charsmap":"` + base64.StdEncoding.EncodeToString([]byte(charsMapOf())) + `"}`), "aba", "221"},
		{normalizedBy(`{"type":"Precompiled","precompiled_charsmap":null}`), "a", "a"},
	} {
		if got := mustLoad(t, c.file).Normalize(c.query); got != c.want {
			t.Errorf("%q: got %q, want %q", c.query, got, c.want)
		}
	}
}

func BenchmarkAppendText(b *testing.B) {
	v, ids := mustOpen(b, "gpt2"), make([]int64, 1<<15)
	zipf := rand.NewZipf(rand.New(rand.NewPCG(1, 1)), 1.1, 1, 40_000)
	for i := range ids {
		ids[i] = 256 + int64(zipf.Uint64())
	}
	var text []byte
	for b.Loop() {
		text = v.AppendText(text[:0], ids, true)
	}
	b.SetBytes(int64(len(text)))
}
