package vocab

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"fmt"
	"regexp"
	"strings"
)

// How pieces spell a space: SentencePiece and its imitators, and the first BPE.
const metaspace, wordEnd = "▁", "</w>"

// maxSteps bounds the work that a file can ask for on each piece.
const maxSteps = 32

// A decoder turns a piece into bytes. Hugging Face's decoders act on a list of
// pieces, but each treats all alike save for a space on the first, so they can
// be applied once, to the table.
type decoder struct {
	steps        []rewrite
	byteFallback bool
	dummySpace   bool
}

// A rewrite changes a piece, leaving its argument as it is.
type rewrite func(piece []byte) []byte

func sentencePieceDecoder() decoder {
	return decoder{steps: []rewrite{replacing(metaspace, " ")}, byteFallback: true, dummySpace: true}
}

func (d *decoder) decode(piece []byte) ([]byte, Kind) {
	if value, ok := fallbackByte(piece); ok && d.byteFallback {
		return []byte{value}, Byte
	}
	for _, step := range d.steps {
		if len(piece) > 2*maxTokenBytes {
			break // The builder refuses it.
		}
		piece = step(piece)
	}
	return piece, Text
}

// fallbackByte reads a piece of the form <0xNN>.
func fallbackByte(piece []byte) (byte, bool) {
	if len(piece) != len("<0xNN>") || string(piece[:3]) != "<0x" || piece[5] != '>' {
		return 0, false
	}
	var value [1]byte
	_, err := hex.Decode(value[:], piece[3:5])
	return value[0], err == nil
}

// newDecoder compiles the decoder of a tokenizer.json.
func newDecoder(steps []Step) (decoder, error) {
	var d decoder
	if len(steps) > maxSteps {
		return d, fmt.Errorf("its decoder has %d steps, over the limit of %d", len(steps), maxSteps)
	}
	fused := false
	for _, c := range steps {
		switch c.Type {
		case "ByteLevel":
			d.steps, fused = append(d.steps, byteLevel()), true
		case "Metaspace":
			d.steps = append(d.steps, replacing(cmp.Or(c.Replacement, metaspace), " "))
			d.dummySpace = c.PrependScheme != "never" && ValueOr(c.AddPrefixSpace, true)
		case "Replace":
			replace, err := c.replace()
			if err != nil {
				return d, err
			}
			d.steps = append(d.steps, replace)
		case "ByteFallback":
			d.byteFallback = true
		case "Fuse":
			fused = true
		case "Strip":
			switch {
			case !fused:
				d.steps = append(d.steps, stripping(c.Content, c.Start, c.Stop))
			case c.Content == " " && c.Start > 0:
				d.dummySpace = true // Once the pieces are fused, only the text's start is left to strip.
			}
		case "WordPiece":
			d.steps, d.dummySpace = append(d.steps, wordPiece(c.Prefix, c.Cleanup)), true
		case "BPEDecoder":
			d.steps = append(d.steps, replacing(cmp.Or(c.Suffix, wordEnd), " "))
		default:
			return d, fmt.Errorf("its decoder %.40q is not supported", c.Type)
		}
	}
	return d, nil
}

func (c *Step) replace() (rewrite, error) {
	const maxPatternBytes = 256
	if len(c.Content) > maxPatternBytes || len(c.Pattern.Regex) > maxPatternBytes {
		return nil, fmt.Errorf("its Replace decoder is longer than the limit of %d bytes", maxPatternBytes)
	}
	if c.Pattern.Regex == "" {
		return replacing(c.Pattern.String, c.Content), nil
	}
	pattern, err := regexp.Compile(c.Pattern.Regex)
	if err != nil {
		return nil, fmt.Errorf("its Replace decoder is not supported: %w", err)
	}
	return func(piece []byte) []byte { return pattern.ReplaceAllLiteral(piece, []byte(c.Content)) }, nil
}

func replacing(from, to string) rewrite {
	old, replaced := []byte(from), []byte(to)
	return func(piece []byte) []byte {
		if len(old) == 0 || !bytes.Contains(piece, old) {
			return piece
		}
		return bytes.ReplaceAll(piece, old, replaced)
	}
}

// stripping removes up to start copies of char from a piece's front, and stop from its end.
func stripping(char string, start, stop int) rewrite {
	cut := []byte(char)
	return func(piece []byte) []byte {
		for range min(start, len(piece)) {
			piece = bytes.TrimPrefix(piece, cut)
		}
		for range min(stop, len(piece)) {
			piece = bytes.TrimSuffix(piece, cut)
		}
		return piece
	}
}

// wordPiece puts a space before each piece but those that prefix marks as the rest of a word.
func wordPiece(prefix string, cleanup bool) rewrite {
	tidy := strings.NewReplacer(" .", ".", " ?", "?", " !", "!", " ,", ",",
		" n't", "n't", " 'm", "'m", " 's", "'s", " 've", "'ve", " 're", "'re")
	return func(piece []byte) []byte {
		text, continues := strings.CutPrefix(string(piece), prefix)
		if !continues || prefix == "" {
			text = " " + text
		}
		if cleanup {
			text = tidy.Replace(text)
		}
		return []byte(text)
	}
}

// byteLevel undoes GPT-2's alphabet. A piece with any other character is literal
// text. The result is borrowed until the next call.
func byteLevel() rewrite {
	var text []byte
	return func(piece []byte) []byte {
		text = text[:0]
		for _, r := range string(piece) {
			b, ok := AlphabetByte(r)
			if !ok {
				return piece
			}
			text = append(text, b)
		}
		return text
	}
}

// AlphabetByte reads one character of GPT-2's alphabet, in which a byte that is
// visible in Latin-1 stands for itself and the other 68 count up from U+0100.
func AlphabetByte(r rune) (byte, bool) {
	switch {
	case '!' <= r && r <= '~', '¡' <= r && r <= 'ÿ' && r != 0xAD:
		return byte(r), true
	case 0x100 <= r && r <= 0x120:
		return byte(r - 0x100), true
	case 0x121 <= r && r <= 0x142:
		return byte(r - 0x121 + 0x7F), true
	}
	return 0xAD, r == 0x143
}
