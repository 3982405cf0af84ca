package encode

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// bertChinese is what BERT takes for a Chinese character, in the tokenizers library's version.
var bertChinese = &unicode.RangeTable{
	R16: []unicode.Range16{
		{Lo: 0x3400, Hi: 0x4DBF, Stride: 1},
		{Lo: 0x4E00, Hi: 0x9FFF, Stride: 1},
		{Lo: 0xF900, Hi: 0xFAFF, Stride: 1},
	},
	R32: []unicode.Range32{
		{Lo: 0x20000, Hi: 0x2A6DF, Stride: 1},
		{Lo: 0x2A700, Hi: 0x2B81F, Stride: 1},
		{Lo: 0x2B920, Hi: 0x2CEAF, Stride: 1},
		{Lo: 0x2F800, Hi: 0x2FA1F, Stride: 1},
	},
}

// cleanForBERT drops control characters and makes all white space plain, and puts spaces around Chinese characters.
func cleanForBERT(text string, clean, splitChinese bool) string {
	var out strings.Builder
	out.Grow(len(text))
	for _, r := range text {
		switch {
		case ' ' <= r && r <= '~':
			out.WriteByte(byte(r))
		case clean && (r == '\t' || r == '\n' || r == '\r' || unicode.Is(unicode.Z, r)):
			out.WriteByte(' ')
		case clean && (r == utf8.RuneError || unicode.In(r, unicode.Cc, unicode.Cf, unicode.Co)):
		case splitChinese && unicode.Is(bertChinese, r):
			out.WriteString(" " + string(r) + " ")
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}

// cleanForNMT is the Nmt normalizer, as [strings.Map] takes it.
func cleanForNMT(r rune) rune {
	switch {
	case strings.ContainsRune("\t\n\f\r\u1680\u200B\u200C\u200D\u200E\u200F\u2028\u2029\u2581\uFEFF\uFFFD", r):
		return ' '
	case 0 < r && r < ' ', r == 0x7F, r == 0x8F, r == 0x9F:
		return -1
	}
	return r
}
