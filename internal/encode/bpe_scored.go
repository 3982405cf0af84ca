package encode

import (
	"slices"
	"unicode/utf8"

	"laltweb/internal/vocab"
)

// A scoredBPE is SentencePiece's. It starts from characters, and first makes the piece with the highest score.
type scoredBPE struct {
	*pieces
	// ranks and unused are by id. Equal scores have equal ranks.
	ranks       []int32
	unused      []bool
	userDefined *trie
	cuts        spaceCuts
}

func newScoredBPE(m *vocab.Model) *scoredBPE {
	b := &scoredBPE{pieces: newPieces(m), userDefined: userDefined(m)}
	scores := make([]float64, len(m.Pieces))
	for i, piece := range m.Pieces {
		scores[i] = -piece.Score
	}
	slices.Sort(scores)
	for _, piece := range m.Pieces {
		rank, _ := slices.BinarySearch(scores, -piece.Score)
		b.ranks, b.unused = append(b.ranks, int32(rank)), append(b.unused, piece.Type == vocab.UnusedPiece)
	}
	b.cuts = newSpaceCuts(b.ids)
	return b
}

func (m *scoredBPE) encode(w *workspace, text string) { m.cuts.encode(w, text, m.merge) }

func (m *scoredBPE) merge(w *workspace, word string) {
	w.merger.reset()
	for rest := word; rest != ""; {
		id, size := m.userDefined.longest(rest)
		frozen := size > 0
		if !frozen {
			_, size = utf8.DecodeRuneInString(rest)
			id = m.find(rest[:size])
		}
		w.merger.add(id, size, frozen)
		rest = rest[size:]
	}
	afterUnknown := false
	for _, s := range w.merger.merge(word, m.rule) {
		switch {
		case s.id != absent && m.unused[s.id]:
			w.fail(vocab.CannotEncode("SentencePiece's splitting of unused pieces is not implemented"))
		case s.id != absent:
			w.ids = append(w.ids, int64(s.id))
		case m.bytes != nil || !afterUnknown: // One unknown token stands for a whole run.
			m.appendUnknown(w, word[s.start:s.end])
		}
		afterUnknown = s.id == absent
	}
}

func (m *scoredBPE) rule(word string, left, right *symbol) (id, rank int32) {
	if id = m.find(word[left.start:right.end]); id == absent {
		return absent, 0
	}
	return id, m.ranks[id]
}
