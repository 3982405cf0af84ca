// Package pattern matches the regular expressions of tokenizers, with a DFA.
//
// Go's regexp lacks the look-ahead in \s+(?!\S), which nearly all of them use, and a
// backtracking library is slower than the whole of tiktoken. A DFA sees the next character
// anyway, so it can look ahead by one at no cost. What needs more is refused by name.
package pattern

import (
	"errors"
	"fmt"
	"regexp/syntax"
	"slices"
	"unicode/utf8"
)

// Limits on the work that a file can ask for. The largest real patterns need under a tenth.
const (
	maxSourceBytes  = 16 << 10
	maxInstructions = 1 << 10
	maxStates       = 1 << 10
)

// A Pattern is immutable, and shared between goroutines.
type Pattern struct {
	alphabet
	// moves has a row for each state, with a column for each class and a last one for the end of the text.
	moves []move
	width int
}

// A move is the start of the next state's row, times 2. One is added if a match ends before the character.
type move uint32

// The first two rows.
const deadState, startState = 0, 1

func (m move) row() int      { return int(m >> 1) }
func (m move) matches() bool { return m&1 != 0 }

// Compile reads Oniguruma's syntax. Of two alternatives that match, the first wins.
func Compile(source string) (*Pattern, error) {
	if len(source) > maxSourceBytes {
		return nil, fmt.Errorf("it is longer than the limit of %d bytes", maxSourceBytes)
	}
	translated, err := translate(source)
	if err != nil {
		return nil, err
	}
	tree, err := syntax.Parse(translated, syntax.Perl)
	if err != nil {
		return nil, err
	}
	program, err := syntax.Compile(tree.Simplify())
	if err != nil {
		return nil, err
	} else if len(program.Inst) > maxInstructions {
		return nil, errTooComplex
	}
	p := &Pattern{}
	if err := p.build(program); err != nil {
		return nil, err
	}
	return p, p.tabulate(&threads{program: program, groupNames: tree.CapNames()})
}

var errTooComplex = errors.New("it is too complex")

// tabulate fills the table by the subset construction. A state is a list of instructions, the preferred one first.
func (p *Pattern) tabulate(t *threads) error {
	p.width = len(p.examples) + 1
	states := [][]rune{deadState: nil, startState: {rune(t.program.Start)}}
	numbers := map[string]int{"": deadState}
	for state := 0; state < len(states); state++ {
		for _, next := range append(slices.Clip(p.examples), endOfText) {
			after, matched := t.step(states[state], next)
			if matched && state == startState {
				return errors.New("a pattern that matches the empty text is not implemented")
			}
			number, known := numbers[string(after)]
			if !known {
				if number = len(states); number == maxStates {
					return errTooComplex
				}
				numbers[string(after)], states = number, append(states, after)
			}
			m := move(2 * number * p.width)
			if matched {
				m++
			}
			p.moves = append(p.moves, m)
		}
	}
	return nil
}

// Find returns the first match in text. Where there is none, both are len(text).
func (p *Pattern) Find(text string) (start, end int) {
	for start < len(text) {
		if length := p.match(text[start:]); length > 0 {
			return start, start + length
		}
		start += p.alsoFailing(text[start:])
	}
	return start, start
}

// match returns the length of the match at the start of text, or 0.
func (p *Pattern) match(text string) (length int) {
	row := startState * p.width
	for at := 0; at < len(text); {
		class, size := int(p.common[text[at]]), 1
		if text[at] >= utf8.RuneSelf {
			class, size = p.decode(text[at:])
		}
		m := p.moves[row+class]
		if m.matches() {
			length = at
		}
		if row, at = m.row(), at+size; row == deadState {
			return length
		}
	}
	if p.moves[row+p.width-1].matches() {
		return len(text)
	}
	return length
}

// alsoFailing returns how many bytes to skip after no match was found at the start of text. An attempt
// that would fall into step with the failed one fails too, so that \s+$ reads a run of spaces only once.
func (p *Pattern) alsoFailing(text string) int {
	fromStart := p.moves[startState*p.width:]
	class, skip := p.decode(text)
	for first := fromStart[class]; skip < len(text); {
		class, size := p.decode(text[skip:])
		if fromStart[class] != first || p.moves[first.row()+class] != first {
			break
		}
		skip += size
	}
	return skip
}
