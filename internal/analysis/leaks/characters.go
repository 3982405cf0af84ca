package leaks

import (
	"sync/atomic"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// A characterKind says what a character does to the word before it.
type characterKind uint8

const (
	separator characterKind = iota
	letter                  // or digit
	ideograph               // a Chinese or Japanese character, which is a word of its own
	accent                  // a combining mark, which belongs to the letter before it
)

// A character is one of those that some other folds and decomposes into.
type character struct {
	hash uint32
	kind characterKind
}

const pageRunes = 256

// characterPages has what each character stands for. A page is worked out when a text first needs it.
var characterPages [(unicode.MaxRune + 1) / pageRunes]atomic.Pointer[[pageRunes][]character]

// normalize returns r after case folding and NFKD. Texts are equal under NFKD
// just when they are under NFKC, and NFKD needs no look at the characters around.
func normalize(r rune) []character {
	page := characterPages[r/pageRunes].Load()
	if page == nil {
		page = newCharacterPage(r - r%pageRunes)
		characterPages[r/pageRunes].Store(page)
	}
	return page[r%pageRunes]
}

func newCharacterPage(first rune) *[pageRunes][]character {
	page, fold := new([pageRunes][]character), cases.Fold()
	for i := range page {
		for _, r := range norm.NFKD.String(fold.String(norm.NFKD.String(string(first + rune(i))))) {
			if !isInvisible(r) {
				page[i] = append(page[i], character{uint32(mix(uint64(r)) >> 32), kindOf(r)})
			}
		}
	}
	return page
}

// isInvisible reports whether r only guides the layout, as a soft hyphen or a joiner does. Web pages have those inside words.
// The two exceptions stand where other texts have a space, as in Thai and Persian.
func isInvisible(r rune) bool {
	const zeroWidthSpace, nonJoiner = '\u200B', '\u200C'
	return r != zeroWidthSpace && r != nonJoiner && unicode.In(r, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

func kindOf(r rune) characterKind {
	switch {
	case unicode.IsMark(r):
		return accent
	case !unicode.IsLetter(r) && !unicode.IsNumber(r):
		return separator
	case unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana):
		return ideograph
	}
	return letter
}

func mix(x uint64) uint64 {
	x = (x + 1) * 0x9E3779B97F4A7C15
	return (x ^ x>>29) * 0xBF58476D1CE4E5B9
}
