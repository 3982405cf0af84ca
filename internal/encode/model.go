package encode

import (
	"errors"
	"fmt"

	"laltweb/internal/vocab"
)

// A model appends the ids of one word to the workspace.
type model interface {
	encode(w *workspace, word string)
}

func newModel(m *vocab.Model) (model, error) {
	switch m.Type {
	case "BPE":
		if m.Dropout > 0 {
			return nil, errors.New("its BPE has dropout, so its ids are random")
		}
		return newMergeListBPE(m)
	case vocab.RankedBytes:
		return rankedBPE{newPieces(m)}, nil
	case vocab.SentencePieceBPE:
		return newScoredBPE(m), nil
	case "Unigram", vocab.SentencePieceUnigram:
		return newUnigram(m), nil
	case "WordPiece":
		return newWordPiece(m), nil
	case "WordLevel":
		return wordLevel{newPieces(m)}, nil
	case "":
		return nil, errors.New("its model has no type")
	}
	return nil, fmt.Errorf("its model %.40q is not implemented", m.Type)
}

// pieces is a model's vocabulary, and what it does with text that is not in it.
type pieces struct {
	ids     map[string]int32
	unknown int64
	// bytes has the id of each piece <0xNN>, or absent. It is nil without byte fallback.
	bytes []int32
}

func newPieces(m *vocab.Model) *pieces {
	p := &pieces{ids: make(map[string]int32, len(m.Pieces)), unknown: m.Unknown}
	for _, piece := range m.Pieces {
		p.ids[piece.Text] = int32(piece.ID)
	}
	for value := 0; m.ByteFallback && value < 256; value++ {
		p.bytes = append(p.bytes, p.find(fmt.Sprintf("<0x%02X>", value)))
	}
	for _, piece := range m.Pieces {
		if !isSpelledByText(piece.Type) {
			delete(p.ids, piece.Text)
		}
	}
	return p
}

// isSpelledByText reports whether text that spells such a piece becomes that piece.
func isSpelledByText(t vocab.PieceType) bool {
	return t != vocab.UnknownPiece && t != vocab.ControlPiece && t != vocab.BytePiece
}

func (p *pieces) find(text string) int32 {
	if id, ok := p.ids[text]; ok {
		return id
	}
	return absent
}

// fallsBack reports whether each byte of text has a piece.
func (p *pieces) fallsBack(text string) bool {
	for i := range len(text) {
		if p.bytes == nil || p.bytes[text[i]] == absent {
			return false
		}
	}
	return true
}

// appendUnknown encodes text that no piece spells: as its bytes, or else as the unknown token.
func (p *pieces) appendUnknown(w *workspace, text string) {
	switch {
	case p.fallsBack(text):
		for i := range len(text) {
			w.ids = append(w.ids, int64(p.bytes[text[i]]))
		}
	case p.unknown != vocab.None:
		w.ids = append(w.ids, p.unknown)
	default:
		w.fail(fmt.Errorf("the tokenizer has no token for %.40q", text))
	}
}

// A wordLevel model has a token for each word.
type wordLevel struct{ *pieces }

func (m wordLevel) encode(w *workspace, word string) {
	if id := m.find(word); id != absent {
		w.ids = append(w.ids, int64(id))
	} else {
		m.appendUnknown(w, word)
	}
}
