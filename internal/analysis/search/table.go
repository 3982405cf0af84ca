package search

import (
	"encoding/binary"
	"errors"
	"slices"
)

// maxSteps bounds a table at 32 MB. Real vocabularies need a few hundred rows.
const maxSteps = 8 << 20

var errTableFull = errors.New("too many of this tokenizer's tokens overlap q, each in its own way; shorten it")

// Traits say whether a token can matter, without regard to the state.
const (
	// A token continues if what it does depends on the state.
	continues = 1 << iota
	// A token opens if a match may be under way after it.
	opens
	// A token holds if a whole match lies inside it.
	holds
)

// A tableBuilder lifts an automaton from bytes to tokens. A token's row has
// the step that it takes from each state. Tokens that act alike share a row,
// and nearly all act like a byte that the query lacks.
type tableBuilder struct {
	*automaton
	table []step
	full  bool
	// byEffect finds a row by the step from state 0 and the detours from it.
	byEffect map[string]row
	// swayed lists, for each byte, the states from which it leads elsewhere than from state 0.
	swayed [256][]uint16
	all    []uint16
	effect []byte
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
				t.swayed[b] = append(t.swayed[b], uint16(state))
			}
		}
	}
	return t
}

// rowOf returns the row for a token's bytes, and adds it if it is new.
func (t *tableBuilder) rowOf(token []byte) row {
	plain, suspects := t.run(0, token), t.all
	if len(token) > 0 {
		suspects = t.swayed[token[0]]
	}
	t.effect = appendStep(t.effect[:0], plain)
	plainSize := len(t.effect)
	for _, state := range suspects {
		if !t.forgets(state, token) {
			t.effect = appendStep(binary.LittleEndian.AppendUint16(t.effect, state), t.run(state, token))
		}
	}
	if len(t.effect) == plainSize && plain == (step{}) {
		return row{}
	}
	r, ok := t.byEffect[string(t.effect)]
	if !ok && !t.full {
		r = t.addRow(token)
		t.byEffect[string(t.effect)] = r
	}
	return r
}

// forgets reports whether the token does the same from state as from state 0.
// The two runs nearly always meet within a byte or two.
func (t *tableBuilder) forgets(state uint16, token []byte) bool {
	var plain uint16
	for _, b := range token {
		s, p := t.steps[state][b], t.steps[plain][b]
		if s == p || s.matches != p.matches {
			return s == p
		}
		state, plain = s.next, p.next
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
		r.traits |= continues
	}
	if slices.ContainsFunc(steps, func(s step) bool { return s.next != 0 }) {
		r.traits |= opens
	}
	if steps[0].matches > 0 {
		r.traits |= holds
	}
	t.full = len(t.table) > maxSteps
	return r
}

func appendStep(dst []byte, s step) []byte {
	return binary.LittleEndian.AppendUint32(dst, uint32(s.next)<<16|uint32(s.matches))
}
