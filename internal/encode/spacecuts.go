package encode

import (
	"strings"
	"unicode/utf8"
)

// SentencePiece's BPE and its imitators take a whole text for one word. No merge
// crosses from a character to a space unless some piece has the two side by side, so
// the text can be cut there. The words are then short, and their ids can be remembered.
//
// spaceCuts has the characters after which that is so. It is nil if there are none.
type spaceCuts map[rune]bool

func newSpaceCuts(pieces map[string]int32) spaceCuts {
	if _, ok := pieces[metaspace]; !ok {
		return nil
	}
	cuts := spaceCuts{}
	for piece := range pieces {
		if r, size := utf8.DecodeRuneInString(piece); size == len(piece) && size > 0 {
			cuts[r] = true
		}
	}
	for piece := range pieces {
		for at := strings.LastIndex(piece, metaspace); at > 0; at = strings.LastIndex(piece[:at], metaspace) {
			before, _ := utf8.DecodeLastRuneInString(piece[:at])
			delete(cuts, before)
		}
	}
	return cuts
}

// encode appends the ids of each word of text, and merges those that are not remembered.
func (c spaceCuts) encode(w *workspace, text string, merge func(*workspace, string)) {
	for text != "" {
		word := c.first(text)
		w.recall(word, merge)
		text = text[len(word):]
	}
}

// first returns text up to its first cut.
func (c spaceCuts) first(text string) string {
	for from := 1; c != nil; {
		found := strings.Index(text[from:], metaspace)
		if found < 0 {
			break
		}
		if before, _ := utf8.DecodeLastRuneInString(text[:from+found]); c[before] {
			return text[:from+found]
		}
		from += found + len(metaspace)
	}
	return text
}
