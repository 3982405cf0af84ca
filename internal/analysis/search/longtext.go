package search

import (
	"unicode/utf8"

	"laltweb/internal/dataset"
	"laltweb/internal/vocab"
)

// A textLiteral is text that is stepped a byte at a time.
type textLiteral struct {
	*automaton
	vocabulary *vocab.Vocabulary
}

func (t *textLiteral) reach() int { return t.bytes }

func (t *textLiteral) start(ids []int64, firstOrdinary, later int) int {
	var state uint16
	var runeTokens, starts []int
	for i, id := range ids {
		starts = starts[:0]
		for _, b := range tokenBytes(t.vocabulary, id, i == firstOrdinary) {
			if utf8.RuneStart(b) {
				runeTokens = append(runeTokens, i)
			}
			s := t.steps[state][b]
			if state = s.next; s.matches > 0 {
				starts = append(starts, runeTokens[len(runeTokens)-t.runes])
			}
		}
	}
	if later >= len(starts) {
		return -1
	}
	return starts[len(starts)-1-later]
}

// A longTextPattern is text that is too long for a table of tokens. Its head has
// such a table, and only the samples that hold the head are read byte by byte.
type longTextPattern struct {
	textLiteral
	head *textPattern
}

func newLongTextPattern(v *vocab.Vocabulary, text string, ignoreCase bool) (*longTextPattern, error) {
	cut := maxTableBytes
	for !utf8.RuneStart(text[cut]) {
		cut--
	}
	head, err := newTextPattern(v, newAutomaton(text[:cut], ignoreCase))
	return &longTextPattern{textLiteral{newAutomaton(text, ignoreCase), v}, head}, err
}

func (p *longTextPattern) size() int64 { return p.head.size() + int64(4*256*len(p.steps)) }

func (p *longTextPattern) newMatcher() matcher {
	return &literalMatcher{finder: &longTextFinder{textLiteral: p.textLiteral, head: textFinder{textPattern: p.head}}}
}

type longTextFinder struct {
	textLiteral
	head  textFinder
	first firstOrdinary
	// state is the one after the sample's earlier fragments.
	state uint16
}

// candidates returns the head's, which are enough to pick the samples that confirm reads.
func (f *longTextFinder) candidates(dst []int32, b *dataset.Block) []int32 {
	return f.head.candidates(dst, b)
}

func (f *longTextFinder) confirm(dst []ending, b *dataset.Block, sample int, candidates []int32) []ending {
	if !isFragment(b) && len(f.head.confirm(dst, b, sample, candidates)) == len(dst) {
		return dst
	}
	if f.first.seek(f.vocabulary, b, sample); b.Offset == 0 {
		f.state = 0
	}
	for i, id := range b.Sample(sample) {
		s := f.run(f.state, tokenBytes(f.vocabulary, int64(id), b.Offset+int64(i) == f.first.position))
		if f.state = s.next; s.matches > 0 {
			dst = append(dst, ending{b.Starts[sample] + int32(i), int32(s.matches)})
		}
	}
	return dst
}
