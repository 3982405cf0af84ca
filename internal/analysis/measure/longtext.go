package measure

import (
	"fmt"
	"unicode/utf8"

	"github.com/zeebo/xxh3"
)

// A column can hold whole documents. A series has those shortened, so that neither memory nor the cache gets a copy of them.
const (
	// maxTextBytes is the most that a series holds of one text.
	maxTextBytes = 256
	// keptTextBytes is the start that a longer text keeps. It leaves room for the end of a character, and for the hash.
	keptTextBytes = 200
)

// shorten returns a long text's start and the hash of all of it. A short text stays
// as it is, and so does a shortened one, which can therefore stand for the whole.
func shorten(text string) string {
	if len(text) <= maxTextBytes {
		return text
	}
	end := keptTextBytes
	for end < keptTextBytes+utf8.UTFMax && !utf8.RuneStart(text[end]) {
		end++
	}
	return fmt.Sprintf("%s…%x", text[:end], xxh3.HashString128(text).Bytes())
}
