package search

import (
	"unicode/utf8"

	"laltweb/internal/analysis/search/regex"
	"laltweb/internal/dataset"
)

// A regexWalker takes a machine through the text of samples. It reads the
// characters of the tokens in which a match may end, and jumps over the others
// with a tokenTable.
type regexWalker struct {
	*regexPattern
	machine *regex.Machine
	table   *tokenTable
	// found is called with each match, and the position of the token after it.
	found func(match regex.Match, end int64)
	// needStarts keeps the walker from jumping into a match, which would lose its start.
	needStarts bool

	block *dataset.Block
	// The block has the sample's tokens from block.Offset up to end, each at its position less origin.
	origin, end int64
	first       firstOrdinary
	// afterText is the position after the token that ended the last character.
	afterText int64
	// partial has the bytes of a character that is not complete, and partialAt the position of each.
	partial   []byte
	partialAt []int64
	// carried has the tokens of earlier fragments that may yet turn out to follow a match.
	carried []follower
}

func newRegexWalker(p *regexPattern) regexWalker {
	return regexWalker{regexPattern: p, machine: regex.NewMachine(p.program), table: newTokenTable(p)}
}

func (w *regexWalker) startBlock(b *dataset.Block, needStarts bool) {
	w.block, w.needStarts = b, needStarts
	w.table.guess(b.IDs)
}

// walk reads what the block has of a sample.
func (w *regexWalker) walk(sample int) {
	b := w.block
	at, ids := int(b.Starts[sample]), b.IDs[:b.Ends[sample]]
	w.origin = b.Offset - int64(at)
	if w.end = w.origin + int64(len(ids)); b.Offset == 0 {
		w.machine.Reset()
		w.afterText, w.partial, w.partialAt, w.first.position = 0, w.partial[:0], w.partialAt[:0], -1
	}
	// The table has each token's usual bytes, so it starts after the one that loses a dummy space.
	readUntil := at
	if w.vocabulary.DummySpace() {
		if w.first.seek(w.vocabulary, b, sample); w.first.position < 0 {
			readUntil = len(ids)
		} else {
			readUntil = max(at, int(w.first.position-w.origin)+1)
		}
	}
	for at < len(ids) {
		if at >= readUntil && len(w.partial) == 0 && w.machine.CanJump() {
			if at, readUntil = w.jump(ids, at); at == len(ids) {
				break
			}
		}
		w.readToken(ids[at], w.origin+int64(at))
		at++
	}
	if b.Rest == 0 {
		w.readPartial(true)
		w.step(regex.EndOfText, w.end, w.end)
	}
}

// jump takes the machine from ids[from] over tokens in which no match ends. It
// returns where it stopped, and the next place at which a jump could lead further.
func (w *regexWalker) jump(ids []int32, from int) (to, next int) {
	to = w.table.skip(w.machine.State(), ids, from)
	next = to + 1
	for w.needStarts && to > from && !w.table.stateAfter(to-1).Idle() {
		to--
	}
	if to > from {
		w.machine.Jump(w.table.stateAfter(to - 1))
		w.afterText = w.origin + int64(to)
	}
	return to, next
}

// readToken steps the machine through a token's characters, and teaches the table what the token did.
func (w *regexWalker) readToken(id int32, position int64) {
	text := tokenBytes(w.vocabulary, int64(id), position == w.first.position)
	from, usual, matched := w.machine.State(), len(w.partial) == 0 && position != w.first.position, false
	for _, b := range text {
		if b < utf8.RuneSelf && len(w.partial) == 0 {
			matched = w.step(w.program.ClassOf(rune(b)), position, position) || matched
			continue
		}
		w.partial, w.partialAt = append(w.partial, b), append(w.partialAt, position)
		matched = w.readPartial(false) || matched
	}
	if usual && !matched {
		w.table.learn(from, id, w.machine.State())
	}
}

// readPartial steps the characters that are complete. As in a sample's text, a byte of none is U+FFFD.
func (w *regexWalker) readPartial(atEnd bool) (matched bool) {
	for len(w.partial) > 0 && (atEnd || utf8.FullRune(w.partial)) {
		r, size := utf8.DecodeRune(w.partial)
		matched = w.step(w.program.ClassOf(r), w.partialAt[0], w.partialAt[size-1]) || matched
		w.partial, w.partialAt = append(w.partial[:0], w.partial[size:]...), append(w.partialAt[:0], w.partialAt[size:]...)
	}
	return matched
}

// step reads a character whose bytes lie in the tokens from first to last, and reports whether a match ends before it.
func (w *regexWalker) step(class regex.Class, first, last int64) bool {
	match, found, empty := w.machine.Step(class, first)
	if empty {
		w.found(match, first)
	} else if found {
		w.found(match, w.afterText)
	}
	w.afterText = last + 1
	return found
}

// idAt returns the token after a match that the walk of this block has found.
func (w *regexWalker) idAt(position int64) int64 {
	if position < w.block.Offset {
		for _, token := range w.carried {
			if token.position == position {
				return token.id
			}
		}
	}
	return w.block.Exact(int(position - w.origin))
}

// finishFragment keeps what idAt will need of this block.
func (w *regexWalker) finishFragment() {
	if w.block.Rest == 0 {
		return
	}
	positions := []int64{w.afterText}
	for _, position := range w.partialAt {
		positions = append(positions, position, position+1)
	}
	var carried []follower
	for _, position := range positions {
		if position < w.end {
			carried = append(carried, follower{position, w.idAt(position)})
		}
	}
	w.carried = carried
}
