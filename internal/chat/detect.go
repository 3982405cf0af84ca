package chat

import (
	"bytes"
	"slices"
	"strings"

	"laltweb/internal/vocab"
)

// A family must open a turn in at least one of this many samples. A few pages
// that quote a template do not make a corpus a chat set.
const atLeastOneIn = 5

// Candidates returns the families whose tokens the vocabulary has.
func Candidates(families []Family, v *vocab.Vocabulary) []Family {
	return slices.DeleteFunc(slices.Clone(families), func(f Family) bool {
		return v == nil || slices.ContainsFunc(f.needs, func(token string) bool { return v.AddedID(token) == vocab.None })
	})
}

// Detect returns the place of the candidate that opens turns in the most samples,
// the first among equals, or -1. It reads their text, so that it also knows a family whose
// markers were tokenized as text by mistake.
func Detect(candidates []Family, v *vocab.Vocabulary, samples [][]int64) int {
	openings, holding := make([][][]byte, len(candidates)), make([]int, len(candidates))
	for i, f := range candidates {
		openings[i] = f.openings()
	}
	var text []byte
	for _, ids := range samples {
		text = withoutSpaces(v.AppendText(text[:0], ids, false))
		for i := range candidates {
			if slices.ContainsFunc(openings[i], func(opening []byte) bool { return bytes.Contains(text, opening) }) {
				holding[i]++
			}
		}
	}
	best, most := -1, 0
	for i, n := range holding {
		if n > most {
			best, most = i, n
		}
	}
	if most*atLeastOneIn < len(samples) {
		return -1
	}
	return best
}

// withoutSpaces drops, in place, the spaces that SentencePiece may put after a marker.
// It runs at a dataset's first opening, where bytes.ReplaceAll would take milliseconds.
func withoutSpaces(text []byte) []byte {
	kept := 0
	for _, b := range text {
		var width int
		if b != ' ' {
			width = 1
		}
		text[kept] = b
		kept += width
	}
	return text[:kept]
}

// openings returns the texts with which the family's usual turns begin.
func (f Family) openings() (openings [][]byte) {
	texts := slices.Concat([]string{f.System, f.User, f.Assistant}, f.ReplyAfter)
	for _, role := range []string{"system", "user", "assistant", "model"} {
		texts = append(texts, strings.Replace(f.Header, rolePlaceholder, role, 1))
	}
	for _, text := range texts {
		if strings.TrimSpace(text) != "" {
			openings = append(openings, withoutSpaces([]byte(text)))
		}
	}
	return openings
}
