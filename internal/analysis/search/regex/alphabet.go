package regex

import (
	"fmt"
	"regexp/syntax"
	"slices"
	"unicode"
	"unicode/utf8"
)

// A Class is a set of characters that a program cannot tell apart.
type Class int32

// EndOfText is the class to step once after the last character.
const EndOfText Class = 0

// An alphabet divides the characters into classes.
type alphabet struct {
	// The characters from starts[i] up to starts[i+1] are of classes[i].
	starts  []rune
	classes []Class
	ascii   [utf8.RuneSelf]Class
	// members has one character of each class.
	members []rune
}

func newAlphabet(p *Program) alphabet {
	sets := characterSets(p.code)
	a := alphabet{starts: boundaries(sets), members: []rune{edgeOfText}}
	bySignature := map[string]Class{}
	for _, r := range a.starts {
		signature := []byte{byte(p.context(r))}
		for i, set := range sets {
			if set.MatchRune(r) {
				signature = append(signature, byte(i), byte(i>>8))
			}
		}
		class, known := bySignature[string(signature)]
		if !known {
			class, a.members = Class(len(a.members)), append(a.members, r)
			bySignature[string(signature)] = class
		}
		a.classes = append(a.classes, class)
	}
	for r := range a.ascii {
		a.ascii[r] = a.search(rune(r))
	}
	return a
}

// characterSets returns one instruction for each different set of characters that the code reads.
func characterSets(code *syntax.Prog) (sets []*syntax.Inst) {
	shared, equal := map[*rune]bool{}, map[string]bool{}
	for i := range code.Inst {
		inst := &code.Inst[i]
		if len(inst.Rune) == 0 || shared[&inst.Rune[0]] {
			continue // The copies that a repeat count makes share their ranges.
		}
		shared[&inst.Rune[0]] = true
		if key := fmt.Sprint(inst.Arg, inst.Rune); !equal[key] {
			equal[key], sets = true, append(sets, inst)
		}
	}
	return sets
}

// boundaries returns, in order, each character at which a set or an assertion may change its answer.
func boundaries(sets []*syntax.Inst) []rune {
	starts := []rune{0, '\n', '\n' + 1, '0', '9' + 1, 'A', 'Z' + 1, '_', '_' + 1, 'a', 'z' + 1}
	for _, set := range sets {
		if len(set.Rune) == 1 { // A single character may stand for all its cases.
			for _, r := range Cases(set.Rune[0]) {
				starts = append(starts, r, r+1)
			}
			continue
		}
		for pair := range slices.Chunk(set.Rune, 2) {
			starts = append(starts, pair[0], pair[1]+1)
		}
	}
	slices.Sort(starts)
	return slices.Compact(starts)
}

// Cases returns r, and all that Unicode's simple case folding makes equal to it.
func Cases(r rune) []rune {
	cases := []rune{r}
	for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
		cases = append(cases, other)
	}
	return cases
}

// ClassOf returns a character's class.
func (a *alphabet) ClassOf(r rune) Class {
	if uint32(r) < utf8.RuneSelf {
		return a.ascii[r]
	}
	return a.search(r)
}

func (a *alphabet) search(r rune) Class {
	next, _ := slices.BinarySearch(a.starts, r+1)
	return a.classes[next-1]
}
