package vocab

import (
	"bytes"
	"errors"

	"github.com/go-json-experiment/json/jsontext"
)

// isPieceMap reports whether a JSON object's first value is a number, as in a vocab.json.
func isPieceMap(head []byte) bool {
	if !isJSONObject(head) {
		return false
	}
	in := jsontext.NewDecoder(bytes.NewBuffer(head))
	for range 2 { // The brace and the first name.
		if _, err := in.ReadToken(); err != nil {
			return false
		}
	}
	return in.PeekKind() == '0'
}

// A vocab.json is one object from piece to id, and does not say how pieces are
// spelled. GPT-2's alphabet is the rule; SentencePiece's pieces and plain
// characters, as in a character-level model, also occur.
func parsePieceMap(b *builder, data []byte) error {
	var pieces pieceTable
	if err := unmarshal(data, &pieces); err != nil {
		return err
	}
	switch {
	case pieces.anyStartsWith("Ġ") && !pieces.anyStartsWith(" ") && !pieces.anyStartsWith(metaspace):
		b.decoder.steps = []step{byteLevel()}
	case pieces.anyStartsWith(metaspace):
		b.decoder = sentencePieceDecoder()
	case pieces.anyStartsWith("##") && pieces.anyStartsWith("[UNK]"):
		return errors.New("it lists WordPiece pieces without their settings: use the tokenizer.json that goes with it")
	}
	if pieces.endWords() {
		b.decoder.steps = append(b.decoder.steps, replacing(wordEnd, " "))
	}
	for _, p := range pieces {
		b.addPiece(p.id, p.text)
	}
	b.markUsualNames()
	b.assignUsualRoles()
	return nil
}
