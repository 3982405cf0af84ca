package vocab

import (
	"bytes"
	"encoding/binary"
	"errors"
	"strings"
	"unicode/utf8"
)

// A CharsMap is SentencePiece's normalization rule, compiled. Its default is not
// quite NFKC: it also turns line breaks into spaces, and leaves "～" alone.
//
// It is stored as a u32 size in bytes, a trie of that size, and the replacements,
// each ended by a zero byte. The trie is a darts-clone double array of u32 units:
//
//	bits 0-7    the byte that leads to this unit
//	bit  8      a key ends here
//	bit  9      the offset counts in steps of 256
//	bits 10-30  the offset; a child is at this unit's index ^ offset ^ byte
//	bit  31     the other bits are a replacement's position; this is child 0 of a key's end
type CharsMap struct{ trie, replacements []byte }

const (
	unitKeyEnds = 1 << 8
	unitFar     = 1 << 9
	unitIsValue = 1 << 31
)

// ParseCharsMap copies a compiled rule.
func ParseCharsMap(blob []byte) (CharsMap, error) {
	if len(blob) == 0 {
		return CharsMap{}, nil
	}
	if len(blob) < 4 || int64(binary.LittleEndian.Uint32(blob)) > int64(len(blob)-4) {
		return CharsMap{}, errors.New("its normalization table is corrupt")
	}
	size, rest := binary.LittleEndian.Uint32(blob), bytes.Clone(blob[4:])
	return CharsMap{rest[:size], rest[size:]}, nil
}

func (m CharsMap) applyToQuery(text string) string {
	var normal strings.Builder
	for text != "" && normal.Len() <= maxQueryBytes {
		replacement, n := m.Longest(text)
		if n == 0 {
			_, n = utf8.DecodeRuneInString(text)
			replacement = []byte(text[:n])
		}
		normal.Write(replacement)
		text = text[n:]
	}
	return normal.String()
}

// Longest returns what replaces the first n bytes of text, by the longest key that it starts with. With none, n is 0.
func (m CharsMap) Longest(text string) (replacement []byte, n int) { return m.match(text, false) }

// Shortest is [CharsMap.Longest] for the shortest key.
func (m CharsMap) Shortest(text string) (replacement []byte, n int) { return m.match(text, true) }

func (m CharsMap) match(text string, shortest bool) (replacement []byte, n int) {
	node := offsetOf(m.unit(0))
	for i := range len(text) {
		node ^= uint32(text[i])
		unit := m.unit(node)
		if !isLabelled(unit, text[i]) {
			break
		}
		node ^= offsetOf(unit)
		if at := int(m.unit(node) &^ unitIsValue); unit&unitKeyEnds != 0 && at < len(m.replacements) {
			replacement, _, _ = bytes.Cut(m.replacements[at:], []byte{0})
			if n = i + 1; shortest {
				break
			}
		}
	}
	return replacement, n
}

// LeavesASCII reports whether the rule leaves a character as it is wherever ASCII or nothing follows.
func (m CharsMap) LeavesASCII(character byte) bool {
	node := offsetOf(m.unit(0)) ^ uint32(character)
	unit := m.unit(node)
	if !isLabelled(unit, character) {
		return true
	}
	for next := range byte(utf8.RuneSelf) {
		if isLabelled(m.unit(node^offsetOf(unit)^uint32(next)), next) {
			return false
		}
	}
	return unit&unitKeyEnds == 0
}

func isLabelled(unit uint32, label byte) bool { return unit&(unitIsValue|0xFF) == uint32(label) }

// unit reads past the trie's end as a unit that matches nothing.
func (m CharsMap) unit(index uint32) uint32 {
	if int64(index) >= int64(len(m.trie)/4) {
		return ^uint32(0)
	}
	return binary.LittleEndian.Uint32(m.trie[4*index:])
}

func offsetOf(unit uint32) uint32 {
	if unit&unitFar != 0 {
		return unit >> 10 << 8
	}
	return unit >> 10
}
