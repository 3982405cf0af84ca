package vocab

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"unicode"
)

// BERT's vocab.txt has a WordPiece piece on each line, in id order. One that
// starts with ## continues a word. Its first line is one of its special tokens.
const (
	wordListName     = "vocab.txt"
	continuesWord    = "##"
	bertMaxWordChars = 100
)

var bertSpecials = slices.Concat([]string{"[MASK]", "<mask>"}, usualBOS, usualEOS, usualPad, usualUnknown)

func isBERTSpecial(piece string) bool { return slices.Contains(bertSpecials, piece) }

func isWordList(head []byte) bool {
	first, _, _ := bytes.Cut(head, []byte("\n"))
	return isBERTSpecial(string(bytes.TrimSpace(first))) &&
		startsWithLines(head, func(line []byte) bool { return !bytes.ContainsAny(line, " \t\x00") })
}

func parseWordList(b *builder, data []byte) error {
	b.decoder = decoder{steps: []rewrite{wordPiece(continuesWord, true)}, dummySpace: true}
	var pieces []Piece
	cased := false
	for line := range strings.Lines(strings.TrimRight(string(data), "\r\n")) {
		piece := Piece{ID: b.next(), Text: strings.TrimRight(line, "\r\n")}
		pieces = append(pieces, piece)
		switch enclosed := len(piece.Text) > 2 && strings.ContainsAny(piece.Text[:1], "[<"); {
		case enclosed && slices.Contains(usualUnknown, piece.Text):
			b.add(piece.ID, []byte(piece.Text), Unknown)
		case enclosed && isBERTSpecial(piece.Text):
			b.add(piece.ID, []byte(piece.Text), Special)
		default:
			b.addPiece(piece.ID, []byte(piece.Text))
			cased = cased || !enclosed && strings.ContainsFunc(piece.Text, func(r rune) bool { return r <= unicode.MaxASCII && unicode.IsUpper(r) })
		}
		if b.err != nil {
			return b.err
		}
	}
	unknown := b.named(Unknown, usualUnknown...)
	if unknown == None {
		return errors.New("it lists pieces as BERT's vocab.txt does, but has no [UNK]")
	}
	b.assignUsualRoles()
	if b.pipeline != nil {
		b.pipeline.PreTokenizers = []Step{{Type: "BertPreTokenizer"}}
		options := ModelOptions{WordPrefix: continuesWord, MaxWordChars: bertMaxWordChars}
		b.pipeline.Model = Model{Type: "WordPiece", Pieces: pieces, Unknown: unknown, ModelOptions: options}
		b.addSpecialsToPipeline()
	}
	b.afterCompanions = func() {
		b.setNormalizers([]Step{{
			Type: "BertNormalizer", CleanText: true, SplitChinese: ValueOr(b.settings.SplitChinese, true),
			StripAccents: b.settings.StripAccents, Lowercase: ValueOr(b.settings.Lowercase, !cased),
		}})
	}
	return nil
}
