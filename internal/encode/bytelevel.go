package encode

import (
	"strings"
	"sync"

	"laltweb/internal/vocab"
)

// byteSpellings has the character of GPT-2's alphabet for each byte.
var byteSpellings = sync.OnceValue(func() (spellings *[256]string) {
	spellings = new([256]string)
	for r := range rune(0x200) {
		if b, ok := vocab.AlphabetByte(r); ok {
			spellings[b] = string(r)
		}
	}
	return spellings
})

// spellBytes rewrites each byte in GPT-2's alphabet.
func spellBytes(text string) string {
	var out strings.Builder
	out.Grow(2 * len(text))
	writeSpelled(&out, text, byteSpellings())
	return out.String()
}

func writeSpelled(out *strings.Builder, text string, spellings *[256]string) {
	for i := range len(text) {
		if spelling := spellings[text[i]]; len(spelling) == 1 {
			out.WriteByte(text[i])
		} else {
			out.WriteString(spelling)
		}
	}
}

// newByteLevel may put a space in front and cut as GPT-2 does, and spells each word in GPT-2's alphabet.
func newByteLevel(step *vocab.Step) (_ preTokenizer, err error) {
	var splitter *splitter
	if vocab.ValueOr(step.UseRegex, true) {
		splitter, err = newSplitter(vocab.Pattern{Regex: vocab.GPT2Words}, "Isolated", false)
	}
	addsSpace, spellings := vocab.ValueOr(step.AddPrefixSpace, true), byteSpellings()
	return preTokenizer{append: func(words []string, text string, at position) []string {
		if addsSpace && at != resuming && text[0] != ' ' {
			text = " " + text
		}
		if splitter == nil {
			return append(words, spellBytes(text))
		}
		first := len(words)
		words = splitter.append(words, text, at)
		var spelled strings.Builder // All the words share one allocation.
		spelled.Grow(2 * len(text))
		for i := first; i < len(words); i++ {
			start := spelled.Len()
			writeSpelled(&spelled, words[i], spellings)
			words[i] = spelled.String()[start:]
		}
		return words
	}}, err
}
