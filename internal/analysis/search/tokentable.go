package search

import (
	"bytes"
	"encoding/binary"
	"unicode/utf8"

	"laltweb/internal/analysis/search/regex"
	"laltweb/internal/tensor"
)

const (
	// The arrays of a tokenTable have fixed sizes, which spares each step its bounds checks.
	nLabels         = 1 << 8
	nKinds          = 1 << 15
	tokenTableBytes = nLabels*nKinds + 2*traitSlots

	// mustRead is the entry of a token in which a match may end, or of which nothing is known.
	mustRead = 0
	// firstLabel is that of the state which the first token led to. It is most often a common one.
	firstLabel = 1

	// lanes runs of laneTokens are stepped side by side.
	lanes       = 6
	laneTokens  = 1040
	chunkTokens = lanes * laneTokens
)

// A tokenTable lifts a regular expression's automaton from characters to
// tokens, for the first states and tokens that a text meets. It learns each entry
// when a regexWalker first reads that kind of token in that state.
//
// A step needs the result of the step before, which makes stepping slow. So
// [tokenTable.guess] steps several parts of a block side by side, each from a
// guessed state. An automaton soon forgets where it began: once the true state
// equals the guessed one, the guesses that follow are true as well.
type tokenTable struct {
	*regexPattern
	// entries has, for each state's label and each kind of token, the label of the next state.
	// The row for mustRead is a copy of that for firstLabel, so that a lane guesses on.
	entries *[nLabels][nKinds]uint8
	// kinds has each id's. Tokens are of one kind if their characters are of the same classes. Kind 0 is never learnt.
	kinds     *[traitSlots]uint16
	byClasses map[string]uint16
	key       []byte
	// states has the state of each label.
	states []*regex.State
	// guesses has the entry that each token of the block took.
	guesses []uint8
	tail    [chunkTokens]int32
}

func newTokenTable(p *regexPattern) *tokenTable {
	return &tokenTable{
		regexPattern: p, entries: new([nLabels][nKinds]uint8), kinds: new([traitSlots]uint16),
		byClasses: map[string]uint16{}, states: make([]*regex.State, firstLabel),
	}
}

// learn records, if there is room, where a token led in which no match ended.
func (t *tokenTable) learn(from *regex.State, id int32, to *regex.State) {
	if !t.label(to) || !t.label(from) {
		return
	}
	if kind := t.classify(id); kind != 0 {
		if t.entries[from.Label][kind] = to.Label; from.Label == firstLabel {
			t.entries[mustRead][kind] = to.Label
		}
	}
}

// label gives a state a label if any is left, and reports whether it has one.
func (t *tokenTable) label(s *regex.State) bool {
	if s.Label == 0 && len(t.states) < nLabels {
		s.Label, t.states = uint8(len(t.states)), append(t.states, s)
	}
	return s.Label != 0
}

func (t *tokenTable) kindOf(id int32) uint16 {
	if uint32(id) < traitSlots {
		return t.kinds[id] % nKinds
	}
	return 0
}

// classify returns a token's kind, and adds it if it is new. A token stays of kind 0
// if it is not a run of whole characters, or if the table has no room for it.
func (t *tokenTable) classify(id int32) uint16 {
	if kind := t.kindOf(id); kind != 0 || uint32(id) >= traitSlots {
		return kind
	}
	text := t.vocabulary.Bytes(int64(id))
	if len(text) == 0 || !utf8.Valid(text) {
		return 0
	}
	t.key = t.key[:0]
	for _, r := range string(text) {
		t.key = binary.AppendUvarint(t.key, uint64(t.program.ClassOf(r)))
	}
	kind := t.byClasses[string(t.key)]
	if kind == 0 && len(t.byClasses) < nKinds-1 {
		kind = uint16(len(t.byClasses) + 1)
		t.byClasses[string(t.key)] = kind
	}
	t.kinds[id] = kind
	return kind
}

// guess steps through a block with no regard to its samples.
func (t *tokenTable) guess(ids []int32) {
	t.guesses = tensor.Resize(t.guesses, len(ids)+chunkTokens)
	for at := 0; at < len(ids); at += chunkTokens {
		chunk := ids[at:]
		if len(chunk) < chunkTokens {
			copy(t.tail[:], chunk)
			chunk = t.tail[:]
		}
		stepLanes((*[chunkTokens]uint8)(t.guesses[at:]), (*[chunkTokens]int32)(chunk), t.entries, t.kinds)
		for lane := range lanes {
			t.guesses[at+lane*laneTokens] = mustRead // It does not follow from the guess before it.
		}
	}
	if !haveSlots(ids) {
		for at, id := range ids {
			if uint32(id) >= traitSlots {
				t.guesses[at] = mustRead // It took another id's kind.
			}
		}
	}
}

// stepLanes is most of the work of a search.
func stepLanes(out *[chunkTokens]uint8, ids *[chunkTokens]int32, entries *[nLabels][nKinds]uint8, kinds *[traitSlots]uint16) {
	_, _, _, _ = out[0], ids[0], entries[0][0], kinds[0] // The checks for nil stay out of the loop.
	step := func(label uint8, at int) uint8 {
		label = entries[label][kinds[ids[at]&(traitSlots-1)]%nKinds]
		out[at] = label
		return label
	}
	var a, b, c, d, e, f uint8
	for i := range laneTokens {
		a, b, c = step(a, i), step(b, i+laneTokens), step(c, i+2*laneTokens)
		d, e, f = step(d, i+3*laneTokens), step(e, i+4*laneTokens), step(f, i+5*laneTokens)
	}
}

// skip returns the first place from at on that must be read, given the true
// state there, or else len(ids). It corrects the guesses on the way.
func (t *tokenTable) skip(state *regex.State, ids []int32, at int) int {
	guesses := t.guesses[:len(ids)]
	for label := state.Label; label != 0 && at < len(ids); label = guesses[at-1] {
		next := t.entries[label][t.kindOf(ids[at])]
		if next == mustRead {
			break
		}
		if next != guesses[at] {
			guesses[at] = next
			at++
		} else if n := bytes.IndexByte(guesses[at:], mustRead); n >= 0 {
			at += n
		} else {
			at = len(ids)
		}
	}
	return at
}

// stateAfter returns the state after a token that skip has passed over.
func (t *tokenTable) stateAfter(at int) *regex.State { return t.states[t.guesses[at]] }
