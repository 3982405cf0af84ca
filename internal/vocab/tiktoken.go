package vocab

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"strconv"
	"strings"
)

// A tiktoken rank file has a token's bytes in base64, a space and its id on each
// line, as in "IQ== 0". Special tokens live in code, not in the file.
func isRankFile(head []byte) bool {
	return startsWithLines(head, func(line []byte) bool {
		_, _, ok := readRank(nil, bytes.TrimSpace(line))
		return ok
	})
}

// readRank appends the bytes of a line's token to dst.
func readRank(dst, line []byte) (text []byte, id int64, ok bool) {
	encoded, rank, _ := bytes.Cut(line, []byte(" "))
	text, textErr := base64.StdEncoding.AppendDecode(dst, encoded)
	n, rankErr := strconv.Atoi(string(bytes.TrimSpace(rank)))
	// Whisper's multilingual file spells the empty token "=".
	return text, int64(n), rankErr == nil && (textErr == nil || string(encoded) == "=")
}

func (b *builder) addRanks(data []byte) error {
	b.reserve(bytes.Count(data, []byte("\n")), len(data)/2+copyWidth)
	var buffer []byte
	number := 0
	for line := range bytes.Lines(data) {
		number++
		if line = bytes.TrimSpace(line); len(line) == 0 {
			continue
		}
		text, id, ok := readRank(buffer[:0], line)
		if !ok {
			return fmt.Errorf("line %d is not a token in base64, a space and a rank", number)
		}
		b.add(id, text, Text)
		buffer = text
	}
	return b.err
}

// parseRankFile adds the special tokens of a file that is a known one. Where
// several encodings have the same ranks, the file's name may pick one.
func parseRankFile(b *builder, data []byte) error {
	if err := b.addRanks(data); err != nil {
		return err
	}
	var known *encoding
	for i, e := range encodings {
		if b.Size() == e.size && (known == nil || strings.Contains(b.Name, e.name)) && e.isIt(b) {
			known = &encodings[i]
		}
	}
	if known == nil {
		b.cannotEncode("a rank file does not hold the pattern that cuts text into words, and this is not a known one")
	} else {
		b.applyEncoding(known)
	}
	return nil
}

func (b *builder) applyEncoding(e *encoding) {
	for _, s := range e.specials() {
		b.add(s.id, []byte(s.name), Special)
	}
	b.assignUsualRoles()
	if b.setRankedPipeline(e.words); e.nfc {
		b.setNormalizers([]Step{{Type: "NFC"}})
	}
}

// setRankedPipeline encodes as tiktoken does, when all special tokens are allowed.
func (b *builder) setRankedPipeline(words string) {
	if b.pipeline != nil {
		b.pipeline.PreTokenizers = []Step{{Type: "Split", Pattern: Pattern{Regex: words}, Behavior: "Removed", Invert: true}}
		b.pipeline.Model.Type, b.pipeline.Model.Pieces = RankedBytes, b.textPieces()
		b.addSpecialsToPipeline()
	}
}
