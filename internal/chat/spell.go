package chat

import "bytes"

// An ID is a token id as a scan or a look-up gives it.
type ID interface{ int32 | int64 }

// CanBegin reports whether text can begin somewhere in a token's bytes.
func CanBegin(piece, text []byte) bool {
	for k, first := range piece {
		if first == text[0] && (bytes.HasPrefix(piece[k:], text) || bytes.HasPrefix(text, piece[k:])) {
			return true
		}
	}
	return false
}

// Spell returns how many of the ids it takes to spell text, beginning somewhere
// in the first, or 0 if they do not spell it.
func Spell[T ID](text []byte, ids []T, bytesOf func(id int64) []byte) int {
	first := bytesOf(int64(ids[0]))
	for k := range first {
		rest, piece := text, first[k:]
		for n := 1; len(piece) > 0 && piece[0] == rest[0]; n++ {
			if bytes.HasPrefix(piece, rest) {
				return n
			}
			if n == len(ids) || !bytes.HasPrefix(rest, piece) {
				break
			}
			rest, piece = rest[len(piece):], bytesOf(int64(ids[n]))
		}
	}
	return 0
}
