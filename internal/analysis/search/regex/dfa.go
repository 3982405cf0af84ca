package regex

import (
	"encoding/binary"
	"maps"
	"regexp/syntax"
)

// MaxBytes is the memory at which a [Machine] forgets its states and starts to build them again.
const MaxBytes = 4 << 20

// A State is the threads that are under way after some text.
type State struct {
	// Label is the caller's number for the state, or 0. A state that has one is never forgotten.
	Label uint8
	// threads has each one's next instruction. The thread whose match is preferred comes first.
	threads []uint32
	// previous is the last character, as [Program.context] gives it.
	previous rune
	// transitions has a place for each class, which is nil until it is first taken.
	transitions []*transition
}

// Idle reports whether no match is under way.
func (s *State) Idle() bool { return len(s.threads) == 0 }

const noMatch = -1

// A transition is what one character does to a state. It numbers the threads as
// that state does, followed by a new thread that starts at the character.
type transition struct {
	to *State
	// parents has, for each thread of to, the thread that it continues.
	parents []uint16
	// winner is the thread whose match ends before the character, or noMatch.
	winner int
}

// A dfa is a deterministic automaton that builds each state when it is first reached.
type dfa struct {
	*Program
	states          map[string]*State
	bytes, maxBytes int

	// The rest is the working memory of one transition.
	visited, queued markSet
	threads         []uint32
	parents         []uint16
	key             []byte
}

func newDFA(p *Program) dfa {
	n := len(p.code.Inst)
	return dfa{Program: p, states: map[string]*State{}, maxBytes: MaxBytes, visited: newMarkSet(n), queued: newMarkSet(n)}
}

// state returns the one State that has these threads after this character.
func (d *dfa) state(threads []uint32, previous rune) *State {
	previous = d.context(previous)
	d.key = append(d.key[:0], byte(previous))
	for _, pc := range threads {
		d.key = binary.LittleEndian.AppendUint16(d.key, uint16(pc))
	}
	s := d.states[string(d.key)]
	if s == nil {
		s = &State{threads: append([]uint32(nil), threads...), previous: previous, transitions: make([]*transition, len(d.members))}
		d.states[string(d.key)] = s
		d.bytes += 128 + 6*len(threads) + 8*len(d.members)
	}
	return s
}

// build works out a transition by one step of Pike's virtual machine.
func (d *dfa) build(from *State, class Class) *transition {
	if d.bytes > d.maxBytes {
		d.forget()
	}
	r := d.members[class]
	holds, winner := syntax.EmptyOpContext(from.previous, r), noMatch
	d.threads, d.parents = d.threads[:0], d.parents[:0]
	d.visited.clear()
	d.queued.clear()
	for i, pc := range from.threads {
		if d.follow(pc, uint16(i), holds, r) {
			// The threads after the winner lose, and the next search starts here with a clean slate.
			winner = i
			d.visited.clear()
			break
		}
	}
	// FindAll passes over an empty match that touches the match before it.
	if fresh := len(from.threads); d.follow(uint32(d.code.Start), uint16(fresh), holds, r) && winner == noMatch {
		winner = fresh
	}
	t := &transition{to: d.state(d.threads, r), parents: append([]uint16(nil), d.parents...), winner: winner}
	from.transitions[class] = t
	d.bytes += 48 + 2*len(t.parents)
	return t
}

// follow runs a thread until it has read r, down each branch in order of
// preference. It stops, and returns true, at the first branch that matches.
func (d *dfa) follow(pc uint32, parent uint16, holds syntax.EmptyOp, r rune) (matched bool) {
	for d.visited.add(pc) {
		inst := &d.code.Inst[pc]
		switch inst.Op {
		case syntax.InstMatch:
			return true
		case syntax.InstAlt, syntax.InstAltMatch:
			if d.follow(inst.Out, parent, holds, r) {
				return true
			}
			pc = inst.Arg
		case syntax.InstEmptyWidth:
			if syntax.EmptyOp(inst.Arg)&^holds != 0 {
				return false
			}
			pc = inst.Out
		case syntax.InstCapture, syntax.InstNop:
			pc = inst.Out
		default:
			if r != edgeOfText && inst.MatchRune(r) && d.queued.add(inst.Out) {
				d.threads, d.parents = append(d.threads, inst.Out), append(d.parents, parent)
			}
			return false
		}
	}
	return false
}

// forget drops all transitions, and the states that have no label.
func (d *dfa) forget() {
	maps.DeleteFunc(d.states, func(_ string, s *State) bool {
		clear(s.transitions)
		return s.Label == 0 && !s.Idle() // A machine holds on to its first state, which is idle.
	})
	d.bytes = 0
}

// A markSet is a set of small numbers that is emptied in constant time.
type markSet struct {
	marks   []uint64
	current uint64
}

func newMarkSet(n int) markSet { return markSet{marks: make([]uint64, n), current: 1} }

func (s *markSet) clear() { s.current++ }

// add reports whether the number is new.
func (s *markSet) add(n uint32) bool {
	isNew := s.marks[n] != s.current
	s.marks[n] = s.current
	return isNew
}
