package analysis

import (
	"bytes"
	"slices"

	"laltweb/internal/dataset"
	"laltweb/internal/vocab"
)

// A spelling is a separator's name, which ordinary tokens should not add up to.
type spelling struct {
	text []byte
	mark mark
}

func spellingsOf(t dataset.Tokenization) (spellings []spelling) {
	names := []string{"<|endoftext|>"}
	for _, id := range []int64{t.BOS, t.EOS} {
		// A separator that is plain text, such as a newline, is rightly part of other tokens.
		if name := string(t.Vocabulary.Bytes(id)); t.Vocabulary.Kind(id) == vocab.Special && name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	for _, name := range names {
		m := spellsSeparator
		if name == "<s>" || name == "</s>" {
			m = spellsHTML
		}
		spellings = append(spellings, spelling{[]byte(name), m})
	}
	return spellings
}

// plain returns the bytes of an ordinary token, and nil for any other.
func (r *rules) plain(id int32) []byte {
	if kind := r.vocabulary.Kind(int64(id)); kind != vocab.Text && kind != vocab.Byte {
		return nil
	}
	return r.vocabulary.Bytes(int64(id))
}

// opens reports whether a spelling can begin in the token.
func (r *rules) opens(id int32) bool {
	piece := r.plain(id)
	for _, s := range r.spellings {
		for k := range piece {
			if piece[k] == s.text[0] && (bytes.HasPrefix(piece[k:], s.text) || bytes.HasPrefix(s.text, piece[k:])) {
				return true
			}
		}
	}
	return false
}

// findSpellings marks the block's sample i if a spelling begins in the token at a place.
func (e *examiner) findSpellings(b *dataset.Block, i, place int) {
	if e.vocabulary == nil {
		return
	}
	piece := e.plain(b.IDs[place])
	for _, s := range e.spellings {
		if bytes.Equal(piece, s.text) {
			continue // This is the separator's own token, though the tokenizer does not call it special.
		}
		for k := range piece {
			if piece[k] != s.text[0] {
				continue
			}
			if n := e.spell(s.text, piece[k:], b.IDs[place+1:b.Ends[i]]); n > 0 {
				e.markAt(s.mark, b, i, place, n, b.Exact)
				e.markAt(spellsEither, b, i, place, n, b.Exact)
			}
		}
	}
}

// spell returns how many tokens it takes to spell text, starting with a piece
// of one and going on with the next ids, or 0 if they do not.
func (r *rules) spell(text, piece []byte, next []int32) int {
	for n := 0; len(piece) > 0 && piece[0] == text[0]; n++ {
		if bytes.HasPrefix(piece, text) {
			return n + 1
		}
		if n == len(next) || !bytes.HasPrefix(text, piece) {
			break
		}
		text, piece = text[len(piece):], r.plain(next[n])
	}
	return 0
}
