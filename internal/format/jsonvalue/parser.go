package jsonvalue

import (
	"bytes"
	"fmt"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// maxDepth bounds the nesting of lists and objects.
const maxDepth = 64

// A Value is one JSON value in a text.
type Value struct {
	// Name is its key, if it is a member of an object.
	Name []byte
	// Start and End are its place in the text.
	Start, End int
	// Kind is 0 for null.
	Kind Kinds
	// A list has Length elements, of the kinds in Elements. HasNull is set if null is among them.
	Length   int64
	Elements Kinds
	HasNull  bool
}

// HoldsOnly reports whether the value is a list with no null, and only elements of these kinds.
func (v *Value) HoldsOnly(kinds Kinds) bool {
	return v.Kind == List && !v.HasNull && v.Elements&^kinds == 0
}

// A SyntaxError says where a text stops being JSON.
type SyntaxError struct {
	Offset int
	// Cut is set when the text ends too soon.
	Cut      bool
	Expected string
}

func (e *SyntaxError) Error() string {
	if e.Cut {
		return fmt.Sprintf("it ends after %d bytes, where JSON needs %s", e.Offset, e.Expected)
	}
	return fmt.Sprintf("it is not JSON at byte %d, which should be %s", e.Offset, e.Expected)
}

// A Parser checks texts. It reuses its memory, and the zero value is ready to use.
type Parser struct {
	// Members are those of the last text if that was an object, or of a list, its lists and objects.
	Members []Value

	text []byte
	at   int
	err  *SyntaxError
	// learning has the types widened. Otherwise novel notes that they would have to be.
	learning, novel bool
}

// Parse checks that a text is one JSON value. Known, which may be nil, is left as it is.
func (p *Parser) Parse(text []byte, known *Type) (Value, error) {
	*p = Parser{Members: p.Members[:0], text: text}
	value := p.value(known, 0)
	if p.peek(); p.at < len(text) {
		p.fail("the end")
	}
	if p.err != nil {
		return Value{}, p.err
	}
	return value, nil
}

// ParseStart is Parse for the value with which a text starts. Anything may follow it.
func (p *Parser) ParseStart(text []byte) (Value, error) {
	*p = Parser{Members: p.Members[:0], text: text}
	if value := p.value(nil, 0); p.err == nil {
		return value, nil
	}
	return Value{}, p.err
}

// Learn widens the type that was given to the last Parse, which must have succeeded, to hold that text.
func (p *Parser) Learn(known *Type) {
	if p.novel {
		*p = Parser{Members: p.Members[:0], text: p.text, learning: true}
		p.value(known, 0)
	}
}

// value reads one value of type t. A nil t is not compared.
func (p *Parser) value(t *Type, depth int) (v Value) {
	first := p.peek()
	v.Start = p.at
	switch {
	case depth > maxDepth:
		p.fail(fmt.Sprint("a value within the limit of ", maxDepth, " levels"))
	case first == '"':
		v.Kind = String
		p.skipString()
	case first == '[':
		v.Kind = List
		p.list(&v, p.elementOf(t), depth)
	case first == '{':
		v.Kind = Object
		p.object(t, depth)
	default:
		if v.Kind = p.scalar(); v.Kind == Int {
			p.noteSigns(t, p.text[v.Start:p.at])
		}
	}
	p.note(t, v.Kind)
	v.End = p.at
	return v
}

func (p *Parser) note(t *Type, kinds Kinds) {
	if t == nil || t.Kinds&kinds == kinds {
		return
	}
	if p.novel = true; p.learning {
		t.Kinds |= kinds
	}
}

func (p *Parser) noteSigns(t *Type, integers []byte) {
	if t != nil && !t.Negative && bytes.IndexByte(integers, '-') >= 0 {
		if p.novel = true; p.learning {
			t.Negative = true
		}
	}
}

func (p *Parser) elementOf(t *Type) *Type {
	if t == nil {
		return nil
	}
	if t.Element == nil && p.learning {
		t.Element = &Type{}
	}
	return t.Element
}

func (p *Parser) list(v *Value, element *Type, depth int) {
	p.at++
	if length, size := countIntegers(p.text[p.at:]); length > 0 {
		p.noteSigns(element, p.text[p.at:p.at+size])
		v.Length, v.Elements, p.at = length, Int, p.at+size+1
		p.note(element, Int)
		return
	}
	for more := !p.accept(']'); more; more = p.continues(']') {
		next := p.value(element, depth+1)
		v.Length, v.Elements, v.HasNull = v.Length+1, v.Elements|next.Kind, v.HasNull || next.Kind == 0
		if depth == 0 && next.Kind&(List|Object) != 0 {
			p.Members = append(p.Members, next)
		}
	}
}

func (p *Parser) object(t *Type, depth int) {
	p.at++
	for place, more := 0, !p.accept('}'); more; place, more = place+1, p.continues('}') {
		name := p.key()
		v := p.value(p.memberOf(t, name, place), depth+1)
		if v.Name = name; depth == 0 {
			p.Members = append(p.Members, v)
		}
	}
}

// memberOf returns the type under a key. Rows mostly repeat their keys in order, so it looks at that place first.
func (p *Parser) memberOf(t *Type, name []byte, place int) *Type {
	switch {
	case t == nil:
		return nil
	case place < len(t.Members) && t.Members[place].Name == string(name):
		return t.Members[place].Type
	case p.learning:
		return t.learnMember(string(name))
	}
	member := t.Member(string(name))
	p.novel = p.novel || member == nil && !t.Overflowed()
	return member
}

// key reads a member's name and its colon.
func (p *Parser) key() []byte {
	if p.peek() != '"' {
		p.fail("a key in double quotes")
		return nil
	}
	start := p.at
	p.skipString()
	quoted := p.text[start:p.at]
	if !p.accept(':') {
		p.fail("a colon")
		return nil
	}
	return unquote(quoted)
}

func unquote(quoted []byte) []byte {
	if bytes.IndexByte(quoted, '\\') < 0 && utf8.Valid(quoted) {
		return quoted[1 : len(quoted)-1]
	}
	text, _ := jsontext.AppendUnquote(nil, quoted) // It fails on bad UTF-8, having replaced it.
	return text
}

// continues reads the comma after an element, or the bracket that closes them.
func (p *Parser) continues(closing byte) bool {
	if p.accept(',') {
		return true
	}
	if !p.accept(closing) {
		p.fail("a comma or " + string(closing))
	}
	return false
}

func (p *Parser) accept(b byte) bool {
	found := p.peek() == b
	if found {
		p.at++
	}
	return found
}

// peek skips white space and returns the next byte, or 0 at the end.
func (p *Parser) peek() byte {
	for ; p.at < len(p.text); p.at++ {
		if b := p.text[p.at]; b != ' ' && b != '\t' && b != '\r' && b != '\n' {
			return b
		}
	}
	return 0
}

// fail notes the first error, and skips to the end so that every loop stops.
func (p *Parser) fail(expected string) {
	if p.err == nil {
		p.err = &SyntaxError{Offset: min(p.at, len(p.text)), Cut: p.at >= len(p.text), Expected: expected}
	}
	p.at = len(p.text)
}
