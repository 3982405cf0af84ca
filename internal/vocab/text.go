package vocab

import (
	"bytes"
	"iter"
	"slices"
	"unicode/utf8"
)

// copyWidth is the fixed number of bytes moved for a short token. One vector
// move costs far less than a call to copy a few bytes.
const copyWidth = 16

// AppendText appends the tokens' bytes, with each invalid byte as U+FFFD.
// atStart says that no ordinary token of the sample precedes ids.
func (v *Vocabulary) AppendText(dst []byte, ids []int64, atStart bool) []byte {
	start := len(dst)
	if first := v.dummyCarrier(ids, atStart); first != None {
		dst = v.appendBytes(dst, ids[:first])
		dst = append(dst, v.Bytes(ids[first])[1:]...)
		ids = ids[first+1:]
	}
	dst = v.appendBytes(dst, ids)
	if utf8.Valid(dst[start:]) {
		return dst
	}
	return appendValid(dst[:start], bytes.Clone(dst[start:]), appendReplacement)
}

// appendBytes may write to dst's spare capacity beyond what it returns.
func (v *Vocabulary) appendBytes(dst []byte, ids []int64) []byte {
	for _, id := range ids {
		t, n := v.token(id), len(dst)
		if t.length > copyWidth || cap(dst)-n < copyWidth {
			dst = append(dst, v.bytesOf(t)...)
			continue
		}
		chunk := [copyWidth]byte(v.data[t.start:])
		*(*[copyWidth]byte)(dst[n : n+copyWidth]) = chunk
		dst = dst[:n+int(t.length)]
	}
	return dst
}

// dummyCarrier returns the position of the token that starts with the dummy
// space, or None.
func (v *Vocabulary) dummyCarrier(ids []int64, atStart bool) int {
	if !atStart || !v.dummySpace {
		return None
	}
	first := slices.IndexFunc(ids, func(id int64) bool { return v.Kind(id).Ordinary() })
	if first < 0 || !bytes.HasPrefix(v.Bytes(ids[first]), []byte{' '}) {
		return None
	}
	return first
}

// A Span is a shortest run of tokens that ends on a character boundary.
type Span struct {
	// N is the number of tokens.
	N int
	// Text is valid UTF-8. It is borrowed until the next span.
	Text []byte
	// Kind is "text", "special", "unknown" for an id with no token, or "invalid"
	// when some of the bytes are part of no character. Those are spelled <0xNN>.
	Kind string
}

var spanKinds = [...]string{
	Text: "text", Byte: "text",
	Special: "special", Unknown: "special",
	Unused: "unknown", Outside: "unknown",
}

// Spans divides ids into spans. atStart is as for [Vocabulary.AppendText].
func (v *Vocabulary) Spans(ids []int64, atStart bool) iter.Seq[Span] {
	return func(yield func(Span) bool) {
		carrier := v.dummyCarrier(ids, atStart)
		var joined, escaped []byte
		for i := 0; i < len(ids); {
			t := v.token(ids[i])
			span := Span{N: 1, Text: v.bytesOf(t), Kind: spanKinds[t.kind]}
			if i == carrier {
				span.Text = span.Text[1:]
			}
			if !t.whole {
				joined = append(joined[:0], span.Text...)
				for {
					rest := ids[i+span.N:]
					n := v.completing(joined, rest)
					if n == 0 {
						break
					}
					joined = v.appendBytes(joined, rest[:n])
					span.N += n
				}
				if span.Text = joined; !utf8.Valid(joined) {
					escaped = appendValid(escaped[:0], joined, appendHex)
					span.Text, span.Kind = escaped, "invalid"
				}
			}
			if !yield(span) {
				return
			}
			i += span.N
		}
	}
}

// completing returns how many of the next tokens it takes to finish a character
// that text ends inside: 0 if it ends inside none, or they do not finish it.
func (v *Vocabulary) completing(text []byte, next []int64) int {
	last := len(text) - 1
	for last > 0 && len(text)-last < utf8.UTFMax && !utf8.RuneStart(text[last]) {
		last--
	}
	if utf8.FullRune(text[last:]) {
		return 0
	}
	var char [utf8.UTFMax]byte
	filled := copy(char[:], text[last:])
	for i, id := range next {
		filled += copy(char[filled:], v.Bytes(id))
		if utf8.FullRune(char[:filled]) {
			if _, size := utf8.DecodeRune(char[:filled]); size == 1 {
				return 0
			}
			return i + 1
		}
	}
	return 0
}

// appendValid appends text, passing each byte that is part of no character to spell.
func appendValid(dst, text []byte, spell func([]byte, byte) []byte) []byte {
	valid := 0
	for i := 0; i < len(text); {
		r, size := utf8.DecodeRune(text[i:])
		if r == utf8.RuneError && size == 1 {
			dst = spell(append(dst, text[valid:i]...), text[i])
			valid = i + 1
		}
		i += size
	}
	return append(dst, text[valid:]...)
}

func appendReplacement(dst []byte, _ byte) []byte { return append(dst, replacement...) }

func appendHex(dst []byte, b byte) []byte {
	const digits = "0123456789ABCDEF"
	return append(dst, '<', '0', 'x', digits[b>>4], digits[b&15], '>')
}
