package jsonvalue

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"strconv"
	"strings"
)

var literals = []struct {
	text string
	kind Kinds
}{{"null", 0}, {"true", Bool}, {"false", Bool}, {"NaN", Float}, {"Infinity", Float}, {"-Infinity", Float}}

// scalar reads a number or a literal.
func (p *Parser) scalar() Kinds {
	start := p.at
	p.skipOneOf("-")
	if digits := p.at; !p.skipOneOf("0") && p.skipDigits() == digits {
		p.at = start
		return p.literal()
	}
	kind := Int
	if p.skipOneOf(".") {
		kind = p.digitsOfFloat()
	}
	if p.skipOneOf("eE") {
		p.skipOneOf("+-")
		kind = p.digitsOfFloat()
	}
	const alwaysFits = 18
	if number := p.text[start:p.at]; kind == Int && len(number) > alwaysFits {
		return kindOfLong(string(number))
	}
	return kind
}

func kindOfLong(integer string) Kinds {
	if _, err := strconv.ParseInt(integer, 10, 64); err == nil {
		return Int
	} else if _, err := strconv.ParseUint(integer, 10, 64); err == nil {
		return Uint
	}
	return Float
}

func (p *Parser) literal() Kinds {
	for _, literal := range literals {
		if bytes.HasPrefix(p.text[p.at:], []byte(literal.text)) {
			p.at += len(literal.text)
			return literal.kind
		}
	}
	p.fail("a value")
	return 0
}

func (p *Parser) digitsOfFloat() Kinds {
	if start := p.at; p.skipDigits() == start {
		p.fail("a digit")
	}
	return Float
}

// skipDigits returns where they end.
func (p *Parser) skipDigits() int {
	for p.at < len(p.text) && p.text[p.at]-'0' <= 9 {
		p.at++
	}
	return p.at
}

func (p *Parser) skipOneOf(set string) bool {
	found := p.at < len(p.text) && strings.IndexByte(set, p.text[p.at]) >= 0
	if found {
		p.at++
	}
	return found
}

// skipString reads a string from its opening quote on.
func (p *Parser) skipString() {
	for p.at++; ; {
		p.skipPlainText()
		switch {
		case p.skipOneOf(`"`):
			return
		case !p.skipOneOf(`\`):
			p.fail("a closing quote")
			return
		case p.skipOneOf("u"):
			for range 4 {
				if !p.skipOneOf("0123456789abcdefABCDEF") {
					p.fail("a hexadecimal digit")
				}
			}
		case !p.skipOneOf(`"\/bfnrt`):
			p.fail("an escape")
		}
	}
}

// skipPlainText stops at a quote, a backslash or a control character.
func (p *Parser) skipPlainText() {
	at := p.at
	for ; at+8 <= len(p.text); at += 8 {
		word := binary.LittleEndian.Uint64(p.text[at:])
		ascii := word &^ highBits
		if special := (equal(ascii, '"') | equal(ascii, '\\') | ^atLeast(ascii, ' ')) &^ word & highBits; special != 0 {
			p.at = at + bits.TrailingZeros64(special)/8
			return
		}
	}
	for at < len(p.text) && p.text[at] != '"' && p.text[at] != '\\' && p.text[at] >= ' ' {
		at++
	}
	p.at = at
}
