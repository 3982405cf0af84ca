package vocab

import (
	"bytes"
	"fmt"
	"strconv"

	"golang.org/x/text/unicode/norm"
)

// A SentencePiece .vocab has a piece, a tab and a score on each line, in id
// order. Pieces are not escaped, so one made of line breaks takes several lines.
func isPieceList(head []byte) bool {
	hasScore := func(line []byte) bool {
		_, ok := cutScore(line)
		return ok
	}
	return startsWithLines(head, hasScore) && bytes.ContainsAny(head, "<["+metaspace)
}

func cutScore(line []byte) (piece []byte, ok bool) {
	tab := bytes.LastIndexByte(line, '\t')
	if tab < 0 {
		return nil, false
	}
	_, err := strconv.ParseFloat(string(bytes.TrimSpace(line[tab+1:])), 64)
	return line[:tab], err == nil
}

func parsePieceList(b *builder, data []byte) error {
	b.decoder = sentencePieceDecoder()
	if first, _, _ := bytes.Cut(data, []byte("\n")); bytes.HasSuffix(first, []byte("\r")) {
		data = bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
	}
	start, end, number := 0, 0, 0
	for line := range bytes.Lines(data) {
		number++
		if last, ok := cutScore(line); ok {
			if start < end && len(bytes.TrimSpace(last)) > 0 {
				return fmt.Errorf("line %d is not a piece, a tab and a score", number-1)
			}
			b.addPiece(b.next(), data[start:end+len(last)])
			start = end + len(line)
		}
		end += len(line)
	}
	if len(bytes.TrimSpace(data[start:])) > 0 {
		return fmt.Errorf("it is cut short: piece %d has no tab and score after it", b.Size())
	}
	b.cannotEncode("a .vocab file lacks the settings for encoding; use the .model that goes with it")
	b.assumeDefaultRule()
	b.markUsualNames()
	b.assignUsualRoles()
	return nil
}

// assumeDefaultRule takes the trainer's default normalization, which the list
// does not record, unless a piece could not have come through it.
func (b *builder) assumeDefaultRule() {
	const spared = "～"
	for _, t := range b.tokens {
		for part := range bytes.SplitSeq(b.bytesOf(t), []byte(spared)) {
			if t.kind == Text && !norm.NFKC.IsNormal(part) {
				return
			}
		}
	}
	b.normalizers = []normalizer{norm.NFKC.String}
	b.keepLiteral(spared)
}
