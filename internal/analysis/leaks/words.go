package leaks

import (
	"slices"
	"unicode/utf8"

	"laltweb/internal/vocab"
)

// A word's hash is a polynomial in its letters, with this factor. Accents are
// added with no factor, so their order makes no difference.
const letterFactor = 0x9E3779B1

// A word is a run of letters and digits, which lies in the tokens from start up to end.
type word struct {
	hash       uint32
	start, end int64
}

// An effect is what a token does to the hash of the word under way: it becomes
// hash*factor + sum. A token that starts with a separator has the factor 0,
// and one that is all letters has an odd factor.
type effect struct{ factor, sum uint32 }

// irregular is the factor of any other token, which is read character by character.
const irregular = 2

// A lexicon has the effect of each token of a vocabulary.
type lexicon struct {
	vocabulary *vocab.Vocabulary
	// effects ends with that of any id outside the vocabulary.
	effects []effect
}

// newLexicon returns nil for no vocabulary. Each id is then a word.
func newLexicon(v *vocab.Vocabulary) *lexicon {
	if v == nil {
		return nil
	}
	l := &lexicon{vocabulary: v, effects: make([]effect, v.Size()+1)}
	for id := range v.Size() {
		if kind := v.Kind(int64(id)); kind == vocab.Text || kind == vocab.Byte {
			l.effects[id] = effectOf(v.Bytes(int64(id)))
		}
	}
	return l
}

func effectOf(token []byte) effect {
	if !utf8.Valid(token) {
		return effect{factor: irregular}
	}
	e, inWord := effect{factor: 1}, false
	for _, r := range string(token) {
		for _, c := range normalize(r) {
			switch {
			case c.kind == letter:
				e, inWord = effect{e.factor * letterFactor, e.sum*letterFactor + c.hash}, true
			case c.kind == accent && inWord:
				e.sum += c.hash
			case c.kind == separator && !inWord:
				e.factor = 0
			default:
				return effect{factor: irregular}
			}
		}
	}
	return e
}

// A splitter turns text, or tokens, into words. It carries a word from one call to the next.
type splitter struct {
	*lexicon
	// words are those that are complete. The caller removes them.
	words []word
	// current is the word under way, unless its hash is 0.
	current word
	// closed says that the current word is an ideograph, which takes no more letters.
	closed bool
	// partial has the bytes of a character that is not complete, which began in the token at partialAt.
	partial   []byte
	partialAt int64
}

// addTokens reads ids, of which the first is at position.
func (s *splitter) addTokens(ids []int32, position int64) {
	if s.lexicon == nil {
		for i, id := range ids {
			s.words = append(s.words, word{uint32(id), position + int64(i), position + int64(i) + 1})
		}
		return
	}
	for at := 0; at < len(ids); at++ {
		if !s.closed && len(s.partial) == 0 {
			if at += s.addRegular(ids[at:], position+int64(at)); at == len(ids) {
				break
			}
		}
		if s.effects[min(uint(uint32(ids[at])), uint(len(s.effects)-1))] == (effect{}) {
			s.finish()
		} else {
			s.addBytes(s.vocabulary.Bytes(int64(ids[at])), position+int64(at))
		}
	}
}

// addRegular reads tokens up to the first irregular one, and returns how many.
// It is most of the work of a scan, and has no branch that depends on the text.
func (s *splitter) addRegular(ids []int32, position int64) (read int) {
	n, effects := len(s.words), s.effects
	words := slices.Grow(s.words, len(ids))[:n+len(ids)]
	hash, start := s.current.hash, s.current.start
	for ; read < len(ids); read++ {
		e := effects[min(uint(uint32(ids[read])), uint(len(effects)-1))]
		if e.factor == irregular {
			break
		}
		at, kept := position+int64(read), hash*e.factor
		words[n] = word{hash, start, at}
		var ended int
		if hash != 0 {
			ended = 1
		}
		if kept == 0 {
			start = at
		}
		n += ended &^ int(e.factor)
		hash = kept + e.sum
	}
	if s.words = words[:n]; read > 0 {
		s.current = word{hash, start, position + int64(read)}
	}
	return read
}

// addBytes reads the bytes of the token at position.
func (s *splitter) addBytes(text []byte, position int64) {
	start := position
	if len(s.partial) > 0 {
		text, start = append(s.partial, text...), s.partialAt
	}
	for ; utf8.FullRune(text); start = position {
		r, size := utf8.DecodeRune(text)
		s.addCharacter(r, start, position+1)
		text = text[size:]
	}
	s.partial, s.partialAt = append(s.partial[:0], text...), start
}

// addCharacter reads a character that lies in the tokens from start up to end.
func (s *splitter) addCharacter(r rune, start, end int64) {
	for _, c := range normalize(r) {
		switch {
		case c.kind == accent:
			if s.current.hash != 0 {
				s.current.hash, s.current.end = s.current.hash+c.hash, end
			}
		case c.kind == letter && !s.closed && s.current.hash != 0:
			s.current.hash, s.current.end = s.current.hash*letterFactor+c.hash, end
		default:
			if s.endWord(); c.kind != separator {
				s.current, s.closed = word{c.hash, start, end}, c.kind == ideograph
			}
		}
	}
}

func (s *splitter) endWord() {
	if s.current.hash != 0 {
		s.words = append(s.words, s.current)
	}
	s.current.hash, s.closed = 0, false
}

// finish ends the text, and with it the word under way.
func (s *splitter) finish() {
	s.endWord()
	s.partial = s.partial[:0]
}
