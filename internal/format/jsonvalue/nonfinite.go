package jsonvalue

import "bytes"

// ReplaceNonFinite makes strict JSON of Python's, for other decoders. Each NaN,
// Infinity and -Infinity outside a string becomes what respell returns for it.
func ReplaceNonFinite(text []byte, respell func(word string) string) []byte {
	if !bytes.Contains(text, []byte("NaN")) && !bytes.Contains(text, []byte("Infinity")) {
		return text
	}
	strict := make([]byte, 0, len(text))
	copied, inString := 0, false
	for at := 0; at < len(text); at++ {
		switch c := text[at]; {
		case c == '"':
			inString = !inString
		case c == '\\':
			at++
		case !inString && (c == 'N' || c == 'I' || c == '-'):
			for _, word := range [...]string{"NaN", "Infinity", "-Infinity"} {
				if bytes.HasPrefix(text[at:], []byte(word)) {
					strict = append(append(strict, text[copied:at]...), respell(word)...)
					copied = at + len(word)
					at = copied - 1
					break
				}
			}
		}
	}
	return append(strict, text[copied:]...)
}
