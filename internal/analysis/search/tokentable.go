package search

import (
	"encoding/binary"
	"math/bits"
	"unicode/utf8"

	"laltweb/internal/analysis/search/regex"
	"laltweb/internal/tensor"
)

const (
	maxRows         = 1 << 16
	tokenTableBytes = maxRows*rowBytes + 2*traitSlots

	// An entry of a tokenTable is the label of the state that a token leads to.
	// It has the bit quiet if it is known that no match ends on the way.
	quiet     = 0x80
	labelMask = quiet - 1
	rowBytes  = labelMask + 1
	// unknownEntry guesses the first state that got a label, which is most often a common one.
	unknownEntry = 1

	// lanes runs of laneTokens are stepped side by side.
	lanes      = 4
	laneTokens = 1040
)

// A tokenTable lifts a regular expression's automaton from characters to
// tokens, for the first states and tokens that a text meets. It learns each entry
// when a regexWalker first reads that token in that state.
//
// A step needs the result of the step before, which makes stepping slow. So
// [tokenTable.guess] steps several parts of a block side by side, each from a
// guessed state. An automaton soon forgets where it began: once the true state
// equals the guessed one, the guesses that follow are true as well.
type tokenTable struct {
	*regexPattern
	// entries has a row for each kind of token, and in it an entry for each label. Row 0 stays unknown.
	entries *[maxRows][rowBytes]uint8
	// rows has the row of each id. Arrays of a fixed size spare the steps their bounds checks.
	rows *[traitSlots]uint16
	// byClasses finds the row of the tokens whose characters are of the same classes.
	byClasses map[string]uint16
	key       []byte
	// states are those that have a label. Label 0 is not used.
	states []*regex.State
	// guesses has the entry that each token of the block took.
	guesses []uint8
	tail    [lanes * laneTokens]int32
}

func newTokenTable(p *regexPattern) *tokenTable {
	t := &tokenTable{
		regexPattern: p, entries: new([maxRows][rowBytes]uint8), rows: new([traitSlots]uint16),
		byClasses: map[string]uint16{}, states: []*regex.State{nil},
	}
	t.startRow(0)
	return t
}

func (t *tokenTable) startRow(row uint16) {
	for label := range t.entries[row] {
		t.entries[row][label] = unknownEntry
	}
}

func (t *tokenTable) rowOf(id int32) uint16 {
	if uint32(id) < traitSlots {
		return t.rows[id]
	}
	return 0
}

// learn records what a token did, if there is room.
func (t *tokenTable) learn(from *regex.State, id int32, to *regex.State, matched bool) {
	if !t.label(to) || !t.label(from) {
		return
	}
	if row := t.classify(id); row != 0 {
		if t.entries[row][from.Label] = to.Label; !matched {
			t.entries[row][from.Label] |= quiet
		}
	}
}

// label gives a state a label if any is left, and reports whether it has one.
func (t *tokenTable) label(s *regex.State) bool {
	if s.Label == 0 && len(t.states) <= labelMask {
		s.Label, t.states = uint8(len(t.states)), append(t.states, s)
	}
	return s.Label != 0
}

// classify returns a token's row, and adds it if it is new. A token stays in row 0
// if it is not a run of whole characters, or if the table has no room for it.
func (t *tokenTable) classify(id int32) uint16 {
	if row := t.rowOf(id); row != 0 || uint32(id) >= traitSlots {
		return row
	}
	text := t.vocabulary.Bytes(int64(id))
	if len(text) == 0 || !utf8.Valid(text) {
		return 0
	}
	t.key = t.key[:0]
	for _, r := range string(text) {
		t.key = binary.AppendUvarint(t.key, uint64(t.program.ClassOf(r)))
	}
	row := t.byClasses[string(t.key)]
	if row == 0 && len(t.byClasses) < maxRows-1 {
		row = uint16(len(t.byClasses) + 1)
		t.byClasses[string(t.key)] = row
		t.startRow(row)
	}
	t.rows[id] = row
	return row
}

// guess steps through a block with no regard to its samples.
func (t *tokenTable) guess(ids []int32) {
	const chunk = lanes * laneTokens
	t.guesses = tensor.Resize(t.guesses, len(ids)+chunk)
	for at := 0; at < len(ids); at += chunk {
		in := ids[at:]
		if len(in) < chunk {
			copy(t.tail[:], in)
			in = t.tail[:]
		}
		stepLanes((*[chunk]uint8)(t.guesses[at:]), (*[chunk]int32)(in), t.entries, t.rows)
		for lane := range lanes {
			t.guesses[at+lane*laneTokens] &^= quiet // It does not follow from the guess before it.
		}
	}
	if !haveSlots(ids) {
		for at, id := range ids {
			if uint32(id) >= traitSlots {
				t.guesses[at] &^= quiet // It took another id's row.
			}
		}
	}
}

// stepLanes is most of the work of a search.
func stepLanes(out *[lanes * laneTokens]uint8, ids *[lanes * laneTokens]int32, entries *[maxRows][rowBytes]uint8, rows *[traitSlots]uint16) {
	const mask = traitSlots - 1
	_, _, _, _ = out[0], ids[0], entries[0][0], rows[0] // The checks for nil stay out of the loop.
	var a, b, c, d uint8 = unknownEntry, unknownEntry, unknownEntry, unknownEntry
	for i := range laneTokens {
		a = entries[rows[ids[i]&mask]][a&labelMask]
		b = entries[rows[ids[i+laneTokens]&mask]][b&labelMask]
		c = entries[rows[ids[i+2*laneTokens]&mask]][c&labelMask]
		d = entries[rows[ids[i+3*laneTokens]&mask]][d&labelMask]
		out[i], out[i+laneTokens], out[i+2*laneTokens], out[i+3*laneTokens] = a, b, c, d
	}
}

// skip returns the first place from at on where a match may end, given the true
// state there, or else len(ids). It corrects the guesses on the way.
func (t *tokenTable) skip(state *regex.State, ids []int32, at int) int {
	for label := state.Label; at < len(ids); label = t.guesses[at-1] & labelMask {
		entry := t.entries[t.rowOf(ids[at])][label&labelMask]
		if entry&quiet == 0 {
			break
		}
		agrees := entry == t.guesses[at]|quiet
		t.guesses[at] = entry
		if at++; agrees {
			at = t.skipQuiet(at, len(ids))
		}
	}
	return at
}

// skipQuiet returns the first place from at up to end whose guess is not quiet, or else end.
func (t *tokenTable) skipQuiet(at, end int) int {
	const quietBits = quiet * 0x0101010101010101
	for guesses := t.guesses; at < end; at += 16 {
		next := (*[16]byte)(guesses[at:])
		low, high := ^binary.LittleEndian.Uint64(next[:])&quietBits, ^binary.LittleEndian.Uint64(next[8:])&quietBits
		if low|high != 0 {
			n := bits.TrailingZeros64(low) / 8
			return min(at+n+n/8*(bits.TrailingZeros64(high)/8), end)
		}
	}
	return end
}

// stateAfter returns the state after a token that skip has passed over.
func (t *tokenTable) stateAfter(at int) *regex.State { return t.states[t.guesses[at]&labelMask] }
