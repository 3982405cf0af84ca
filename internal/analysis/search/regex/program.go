// Package regex finds the matches that [regexp.Regexp.FindAll] finds, but in one
// pass over a stream of characters, in linear time and bounded memory.
//
// FindAll starts a new search where the last match ended, and may have read far
// past that place to be sure of the match: a*b|a takes quadratic time on a run
// of a. A [Machine] instead starts the next search at once, beside the threads
// that may still extend the last match. If one of those does, the later matches
// are withdrawn.
package regex

import (
	"errors"
	"fmt"
	"regexp/syntax"
)

// maxInstructions bounds the work for one character.
const maxInstructions = 10_000

// A Program is a compiled expression. It is shared between goroutines.
type Program struct {
	code *syntax.Prog
	// assertions are the kinds of empty-width test, such as \b, that the code makes.
	assertions syntax.EmptyOp
	alphabet
}

// Compile takes Go's syntax, in which [[:email:]] and the other [Names] stand for their patterns.
func Compile(expression string, ignoreCase bool) (*Program, error) {
	flags := syntax.Perl
	if ignoreCase {
		flags |= syntax.FoldCase
	}
	tree, err := syntax.Parse(expression, flags)
	if err != nil { // Go refuses the names as unknown classes, so they change no valid expression.
		tree, err = syntax.Parse(expandNames(expression), flags)
	}
	if fault, ok := errors.AsType[*syntax.Error](err); ok {
		return nil, fmt.Errorf("%s: `%.80s`; the syntax is Go's (RE2), which has no look-around or back-references", fault.Code, fault.Expr)
	} else if err != nil {
		return nil, err
	}
	code, err := syntax.Compile(tree.Simplify())
	if err != nil {
		return nil, err
	}
	if len(code.Inst) > maxInstructions {
		return nil, fmt.Errorf("it compiles to %d instructions, over the limit of %d; use smaller repeat counts", len(code.Inst), maxInstructions)
	}
	p := &Program{code: code}
	for _, inst := range code.Inst {
		if inst.Op == syntax.InstEmptyWidth {
			p.assertions |= syntax.EmptyOp(inst.Arg)
		}
	}
	p.alphabet = newAlphabet(p)
	return p, nil
}

// Size returns the bytes of memory that the program holds.
func (p *Program) Size() int64 { return int64(64*len(p.code.Inst) + 8*len(p.starts)) }

// edgeOfText stands for the character before the first, and after the last.
const edgeOfText = -1

// context returns one character for all those that the program's assertions treat as they do r.
func (p *Program) context(r rune) rune {
	switch {
	case r == edgeOfText && p.assertions&(syntax.EmptyBeginText|syntax.EmptyBeginLine) != 0:
		return edgeOfText
	case r == '\n' && p.assertions&(syntax.EmptyBeginLine|syntax.EmptyEndLine) != 0:
		return '\n'
	case syntax.IsWordChar(r) && p.assertions&(syntax.EmptyWordBoundary|syntax.EmptyNoWordBoundary) != 0:
		return 'a'
	}
	return ' '
}
