package jsonvalue

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"strconv"
)

// The tests below treat a word as eight ASCII bytes (SWAR). Each answers in the bytes' high bits.
const (
	eachByte = 0x0101010101010101
	highBits = 0x80 * eachByte
)

func atLeast(word uint64, b byte) uint64 { return word + uint64(0x80-b)*eachByte }
func equal(word uint64, b byte) uint64   { return ^(word ^ uint64(b)*eachByte + 0x7F*eachByte) }
func isDigit(word uint64) uint64         { return atLeast(word, '0') &^ atLeast(word, '9'+1) }

// countIntegers checks a list from after its opening bracket, if it is as
// programs write ids: short integers, with a comma and at most a space between.
// It returns their number and the bytes up to the closing bracket, or else 0.
func countIntegers(text []byte) (count int64, size int) {
	if len(text) == 0 || text[0]-'0' > 9 && text[0] != '-' {
		return 0, 0
	}
	if size = bytes.IndexByte(text, ']'); size < 0 {
		return 0, 0
	}
	// The last word is filled up with numbers, the first of them after a comma, so that the list must end in a digit.
	whole := size &^ 7
	last := [8]byte{}
	copy(last[copy(last[:], text[whole:size]):], ",1,1,1,1")

	state := listState{afterComma: 0x80}
	if !state.accepts(text[:whole]) || !state.accepts(last[:]) {
		return 0, 0
	}
	return int64(bytes.Count(text[:size], []byte{','})) + 1, size
}

// A listState says, in bit 7 of each field, what the byte before the next word was.
type listState struct{ afterDigit, afterComma, afterSpace, afterLeadingZero uint64 }

// accepts reports whether each byte of some words may follow the one before it.
func (s *listState) accepts(words []byte) bool {
	var wrong uint64
	carried := *s
	for ; len(words) >= 8; words = words[8:] {
		word := binary.LittleEndian.Uint64(words)
		digit, comma, space := isDigit(word), equal(word, ','), equal(word, ' ')
		afterDigit, afterComma := digit<<8|carried.afterDigit, comma<<8|carried.afterComma
		atStart := afterComma | space<<8 | carried.afterSpace
		leadingZero := equal(word, '0') &^ afterDigit
		right := digit&^(leadingZero<<8|carried.afterLeadingZero) | comma&afterDigit | space&afterComma | equal(word, '-')&atStart
		if wrong |= word | ^right; digit&highBits == highBits {
			return false // The number may be too long for an int64.
		}
		carried = listState{digit >> 56, comma >> 56, space >> 56, leadingZero >> 56}
	}
	*s = carried
	return wrong&highBits == 0
}

// DecodeIntegers fills dst from a list that has been checked. Text starts at or
// just before one of its elements, and the first skip of those are left out.
// Booleans are 0 and 1. It returns false if the text runs out.
func DecodeIntegers(dst []int64, text []byte, skip int64) bool {
	at := 0
	for ; skip > 0; skip-- {
		at += bytes.IndexByte(text[at:], ',') + 1
	}
	for i := range dst {
		if at < len(text) && text[at] == ' ' {
			at++
		}
		sign, start := int64(1), at
		if at < len(text) && text[at] == '-' {
			sign, at = -1, at+1
		}
		if at+8 <= len(text) {
			word := binary.LittleEndian.Uint64(text[at:])
			// Most numbers are a few digits and a comma, and need no loop.
			if width := bits.TrailingZeros64(^isDigit(word)&highBits) &^ 7; byte(word>>(width&63)) == ',' && width > 0 {
				dst[i], at = sign*int64(parseDigits(word<<((64-width)&63))), at+width/8+1
				continue
			}
		}
		element, next := elementAt(text, start)
		if dst[i], at = parseInteger(element), next; len(element) == 0 {
			return false
		}
	}
	return true
}

// DecodeFloats is [DecodeIntegers] for any numbers.
func DecodeFloats(dst []float64, text []byte, skip int64) bool {
	for at, i := 0, -skip; i < int64(len(dst)); i++ {
		var element []byte
		if element, at = elementAt(text, at); len(element) == 0 {
			return false
		} else if i >= 0 {
			dst[i] = parseFloat(element)
		}
	}
	return true
}

// parseDigits returns the number that eight digits spell. Bytes of 0 count as the digit 0.
func parseDigits(word uint64) uint64 {
	word = (word & 0x0F0F0F0F0F0F0F0F) * (10<<8 + 1) >> 8
	word = (word & 0x00FF00FF00FF00FF) * (100<<16 + 1) >> 16
	return (word & 0x0000FFFF0000FFFF) * (10000<<32 + 1) >> 32
}

// elementAt returns the number or literal at a place in a list, and where the next begins.
func elementAt(text []byte, at int) (element []byte, next int) {
	end := at
	for end < len(text) && text[end] != ',' && text[end] != ']' {
		end++
	}
	return bytes.TrimSpace(text[at:end]), min(end+1, len(text))
}

// parseInteger keeps the bits of an integer that only uint64 holds.
func parseInteger(element []byte) int64 {
	if len(element) == 0 || element[0] > '9' {
		return int64(parseFloat(element))
	}
	digits, negative := bytes.CutPrefix(element, []byte("-"))
	magnitude, _ := strconv.ParseUint(string(digits), 10, 64)
	if negative {
		return -int64(magnitude)
	}
	return int64(magnitude)
}

func parseFloat(element []byte) float64 {
	switch string(element) {
	case "true":
		return 1
	case "false":
		return 0
	}
	number, _ := strconv.ParseFloat(string(element), 64) // One that is too large becomes infinite.
	return number
}
