package pattern

import "regexp/syntax"

const endOfText rune = -1

// threads runs all paths through a program side by side, as Pike's machine does.
type threads struct {
	program    *syntax.Prog
	groupNames []string

	next    rune
	visited []bool
	after   []rune
	matched bool
}

// step returns the instructions that the paths reach by reading next, and whether
// a path matches before it. Paths that are less preferred than that one are dropped.
func (t *threads) step(instructions []rune, next rune) (after []rune, matched bool) {
	t.visited = append(t.visited[:0], make([]bool, len(t.program.Inst))...)
	t.next, t.after, t.matched = next, nil, false
	for _, at := range instructions {
		t.follow(uint32(at))
	}
	return t.after, t.matched
}

func (t *threads) follow(at uint32) {
	if t.matched || t.visited[at] {
		return
	}
	t.visited[at] = true
	switch inst := &t.program.Inst[at]; inst.Op {
	case syntax.InstMatch:
		t.matched = true
	case syntax.InstAlt, syntax.InstAltMatch:
		t.follow(inst.Out)
		t.follow(inst.Arg)
	case syntax.InstNop:
		t.follow(inst.Out)
	case syntax.InstCapture: // This opens a look-ahead. Its character and its closing come next.
		character := &t.program.Inst[inst.Out]
		if t.accepts(character) == (t.groupNames[inst.Arg/2] == nextIs) {
			t.follow(t.program.Inst[character.Out].Out)
		}
	default:
		if t.accepts(inst) {
			t.after = append(t.after, rune(inst.Out))
		}
	}
}

func (t *threads) accepts(inst *syntax.Inst) bool {
	return t.next != endOfText && consumes(inst) && inst.MatchRune(t.next)
}
