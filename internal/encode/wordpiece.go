package encode

import (
	"strings"
	"unicode/utf8"

	"laltweb/internal/vocab"
)

// A wordPiece model takes the longest piece again and again. If it gets stuck, the whole word is unknown.
type wordPiece struct {
	pieces
	first, continuing *trie
	maxWordChars      int
}

func newWordPiece(m *vocab.Model) *wordPiece {
	var first, continuing []trieKey
	for _, piece := range m.Pieces {
		first = append(first, trieKey{piece.Text, int32(piece.ID)})
		if rest, ok := strings.CutPrefix(piece.Text, m.WordPrefix); ok {
			continuing = append(continuing, trieKey{rest, int32(piece.ID)})
		}
	}
	return &wordPiece{pieces{unknown: m.Unknown}, newTrie(first), newTrie(continuing), m.MaxWordChars}
}

func (m *wordPiece) encode(w *workspace, word string) {
	start, rest, tooLong := len(w.ids), word, utf8.RuneCountInString(word) > m.maxWordChars
	for keys := m.first; rest != "" && !tooLong; keys = m.continuing {
		id, length := keys.longest(rest)
		if length == 0 {
			break
		}
		w.ids, rest = append(w.ids, int64(id)), rest[length:]
	}
	if rest != "" {
		w.ids = w.ids[:start]
		m.appendUnknown(w, word)
	}
}
