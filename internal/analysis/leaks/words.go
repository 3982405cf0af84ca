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
	effects    *[lexiconIDs]effect
}

// lexiconIDs is fixed, which spares the scan its bounds checks. Any higher id is irregular.
const lexiconIDs = 1 << 18

// isText reports whether a token is text. Any other, such as EOS, only separates words.
func isText(v *vocab.Vocabulary, id int64) bool {
	kind := v.Kind(id)
	return kind == vocab.Text || kind == vocab.Byte
}

// newLexicon returns nil for no vocabulary. Each id is then a word.
func newLexicon(v *vocab.Vocabulary) *lexicon {
	if v == nil {
		return nil
	}
	l := &lexicon{vocabulary: v, effects: new([lexiconIDs]effect)}
	for id := range int64(min(v.Size(), lexiconIDs)) {
		if isText(v, id) {
			l.effects[id] = effectOf(v.Bytes(id))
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
	for at := 0; at < len(ids); {
		if read := s.addRegular(ids[at:], position+int64(at)); read > 0 {
			at += read
			continue
		}
		if id := int64(ids[at]); isText(s.vocabulary, id) {
			s.addBytes(s.vocabulary.Bytes(id), position+int64(at))
		} else {
			s.finish()
		}
		at++
	}
}

// addRegular reads some tokens, up to the first irregular one, and returns how many.
func (s *splitter) addRegular(ids []int32, position int64) (read int) {
	if s.closed || len(s.partial) > 0 || uint32(ids[0]) >= lexiconIDs || s.effects[ids[0]].factor == irregular {
		return 0
	}
	s.words = slices.Grow(s.words, tokensAtOnce)
	room := (*[tokensAtOnce]word)(s.words[len(s.words) : len(s.words)+tokensAtOnce])
	s.current.end = position
	var complete int
	s.current, complete = splitRegular(room, ids[:min(len(ids), tokensAtOnce)], s.effects, s.current)
	s.words = s.words[:len(s.words)+complete]
	return int(s.current.end - position)
}

// splitRegular carries a word through ids, from its end on, and stores those that
// it completes. It is most of the work of a scan, and has no branch to mispredict.
func splitRegular(words *[tokensAtOnce]word, ids []int32, effects *[lexiconIDs]effect, current word) (_ word, complete int) {
	hash, start, at := current.hash, current.start, current.end
	_, _ = words[0], effects[0] // The checks for nil stay out of the loop.
	for _, id := range ids {
		if uint32(id) >= lexiconIDs || effects[id].factor == irregular {
			break
		}
		e := effects[id]
		words[complete&(tokensAtOnce-1)] = word{hash, start, at}
		var underWay uint32
		if hash != 0 {
			underWay = 1
		}
		complete += int(underWay &^ e.factor)
		if hash *= e.factor; hash == 0 {
			start = at
		}
		hash += e.sum
		at++
	}
	return word{hash, start, at}, complete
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
