package search

import (
	"encoding/binary"
	"errors"
	"slices"
)

const (
	// maxSteps bounds a table at 32 MB. Real vocabularies need a few hundred rows.
	maxSteps = 8 << 20
	// maxTableBytes is the longest text that gets a table, whose size grows with the square of it.
	maxTableBytes = 256
)

var errTableFull = errors.New("too many of this tokenizer's tokens overlap q, each in its own way; shorten it")

// A token's traits say whether it can be part of a match, whatever the state.
const (
	// continuesMatch marks a token whose step depends on the state.
	continuesMatch = 1 << iota
	// opensMatch marks a token after which a match may be under way.
	opensMatch
	// holdsMatch marks a token that has a whole match inside it.
	holdsMatch
)

// A tableBuilder lifts an automaton from bytes to tokens. A token's row has
// the step that it takes from each state. Tokens that act alike share a row,
// and nearly all act like a byte that the query lacks.
type tableBuilder struct {
	*automaton
	table []step
	full  bool
	// byEffect finds a row by its step from state 0, followed by each step that differs from that.
	byEffect map[string]row
	// differing lists, for each byte, the states from which that byte leads elsewhere than it does from state 0.
	differing [256][]uint16
	all       []uint16
	effect    []byte
}

type row struct {
	// offset is where the row starts in the table.
	offset uint32
	traits uint8
}

func newTableBuilder(a *automaton) *tableBuilder {
	t := &tableBuilder{automaton: a, table: make([]step, len(a.steps)), byEffect: map[string]row{}}
	for state := 1; state < len(a.steps); state++ {
		t.all = append(t.all, uint16(state))
		for b, s := range &a.steps[state] {
			if s != a.steps[0][b] {
				t.differing[b] = append(t.differing[b], uint16(state))
			}
		}
	}
	return t
}

// rowOf returns the row for a token's bytes, and adds it if it is new.
func (t *tableBuilder) rowOf(token []byte) row {
	fromStart, toTry := t.run(0, token), t.all
	if len(token) > 0 {
		toTry = t.differing[token[0]]
	}
	t.effect = appendStep(t.effect[:0], fromStart)
	fromStartSize := len(t.effect)
	for _, state := range toTry {
		if !t.actsAsFromStart(state, token) {
			t.effect = appendStep(binary.LittleEndian.AppendUint16(t.effect, state), t.run(state, token))
		}
	}
	if len(t.effect) == fromStartSize && fromStart == (step{}) {
		return row{}
	}
	r, ok := t.byEffect[string(t.effect)]
	if !ok && !t.full {
		r = t.addRow(token)
		t.byEffect[string(t.effect)] = r
	}
	return r
}

// actsAsFromStart reports whether the token does the same from state as from state 0.
// The two runs nearly always meet within a byte or two.
func (t *tableBuilder) actsAsFromStart(state uint16, token []byte) bool {
	var fromStart uint16
	for _, b := range token {
		s, p := t.steps[state][b], t.steps[fromStart][b]
		if s == p || s.matches != p.matches {
			return s == p
		}
		state, fromStart = s.next, p.next
	}
	return false
}

func (t *tableBuilder) addRow(token []byte) row {
	r := row{offset: uint32(len(t.table))}
	for state := range t.steps {
		t.table = append(t.table, t.run(uint16(state), token))
	}
	steps := t.table[r.offset:]
	if slices.ContainsFunc(steps, func(s step) bool { return s != steps[0] }) {
		r.traits |= continuesMatch
	}
	if slices.ContainsFunc(steps, func(s step) bool { return s.next != 0 }) {
		r.traits |= opensMatch
	}
	if steps[0].matches > 0 {
		r.traits |= holdsMatch
	}
	t.full = len(t.table) > maxSteps
	return r
}

func appendStep(dst []byte, s step) []byte {
	return binary.LittleEndian.AppendUint32(dst, uint32(s.next)<<16|uint32(s.matches))
}
