package checks

import (
	"strings"
	"unicode/utf8"

	"laltweb/internal/chat"

	"golang.org/x/text/encoding/charmap"
)

// leadOfLatin is the first byte, in UTF-8, of the letters from À to ÿ. Read as
// Windows-1252, the first byte of any character that is not ASCII is one of those.
const leadOfLatin = 0xC3

// afterLetters are the characters that stand for a continuation byte, and also
// follow an accented letter in sound text, as in "café »" or "víš…".
const afterLetters = "\u00a0\u00ad«»‹›‘’“”…–—®™©°¹²³·•†šžŠŽœŒ"

// mojibakeSize returns the size of the character that text begins with, if that is
// UTF-8 which was read as Windows-1252 or Latin-1, and else 0. before is the byte before text.
func mojibakeSize(before byte, text []byte) (size int) {
	if len(text) == 0 || text[0] != leadOfLatin {
		return 0
	}
	var buffer [utf8.UTFMax]byte
	original, plausible := buffer[:0], true
	for !utf8.FullRune(original) {
		r, n := utf8.DecodeRune(text[size:])
		b, ok := misreadByte(r)
		if !ok {
			return 0
		}
		plausible = plausible && (size == 0 || strings.ContainsRune(afterLetters, r))
		original, size = append(original, b), size+n
	}
	switch lead := rune(original[0]); {
	case !utf8.Valid(original), lead == '×': // A times sign comes before anything.
		return 0
	case lead == 'Â' || lead == 'Ã': // These end only words in capitals, such as "IRMÃ".
		plausible = plausible && 'A' <= before && before <= 'Z'
	}
	if plausible {
		return 0
	}
	return size
}

// misreadByte returns the byte that Windows-1252 or Latin-1 reads as r.
func misreadByte(r rune) (b byte, ok bool) {
	if r < 0x100 {
		return byte(r), true
	}
	return charmap.Windows1252.EncodeRune(r)
}

// canBeginGarbled reports whether mojibake or U+FFFD can begin in a token. It
// rules out a letter that ASCII follows, which is most accented letters.
func canBeginGarbled(piece []byte) bool {
	for k, b := range piece {
		if rest := piece[k:]; b == leadOfLatin && (len(rest) <= 2 || rest[2] >= utf8.RuneSelf) {
			return true
		}
	}
	return chat.CanBegin(piece, []byte(replacement))
}
