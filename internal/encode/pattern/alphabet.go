package pattern

import (
	"errors"
	"math"
	"regexp/syntax"
	"slices"
	"unicode"
	"unicode/utf8"
)

// An alphabet sorts characters into classes whose members a pattern cannot tell apart.
type alphabet struct {
	// common has the class of each character below U+10000.
	common [1 << 16]uint8
	// The characters from starts[i] up to the next start are in classes[i].
	starts  []rune
	classes []uint8
	// examples has one member of each class.
	examples []rune
}

func (a *alphabet) build(program *syntax.Prog) error {
	var sets []*syntax.Inst
	a.starts = []rune{0}
	for i := range program.Inst {
		inst := &program.Inst[i]
		same := func(set *syntax.Inst) bool { return set.Arg == inst.Arg && slices.Equal(set.Rune, inst.Rune) }
		if consumes(inst) && !slices.ContainsFunc(sets, same) {
			sets, a.starts = append(sets, inst), appendEdges(a.starts, inst)
		}
	}
	slices.Sort(a.starts)
	a.starts = slices.Compact(a.starts)

	classOf, membership := map[string]uint8{}, make([]byte, len(sets))
	for i, start := range a.starts {
		for j, set := range sets {
			if membership[j] = 0; set.MatchRune(start) {
				membership[j] = 1
			}
		}
		class, known := classOf[string(membership)]
		if !known {
			if len(a.examples) > math.MaxUint8 {
				return errors.New("it tells too many kinds of character apart")
			}
			class = uint8(len(a.examples))
			classOf[string(membership)], a.examples = class, append(a.examples, start)
		}
		a.classes = append(a.classes, class)
		for r := start; int(r) < len(a.common) && (i+1 == len(a.starts) || r < a.starts[i+1]); r++ {
			a.common[r] = class
		}
	}
	return nil
}

func consumes(inst *syntax.Inst) bool {
	return inst.Op == syntax.InstRune || inst.Op == syntax.InstRune1 || inst.Op == syntax.InstRuneAny || inst.Op == syntax.InstRuneAnyNotNL
}

// appendEdges appends each character that inst may treat otherwise than the one before it.
func appendEdges(edges []rune, inst *syntax.Inst) []rune {
	if len(inst.Rune) == 1 {
		for r := unicode.SimpleFold(inst.Rune[0]); ; r = unicode.SimpleFold(r) {
			if edges = append(edges, r, r+1); r == inst.Rune[0] {
				return edges
			}
		}
	}
	for span := range slices.Chunk(inst.Rune, 2) {
		edges = append(edges, span[0], span[1]+1)
	}
	return edges
}

// decode returns the class and the length of the first character of text.
func (a *alphabet) decode(text string) (class, size int) {
	r, size := utf8.DecodeRuneInString(text)
	if int(r) < len(a.common) {
		return int(a.common[r]), size
	}
	i, found := slices.BinarySearch(a.starts, r)
	if !found {
		i--
	}
	return int(a.classes[i]), size
}
