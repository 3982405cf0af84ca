package vocab

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json"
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

// A pieceTable is a model's vocabulary: an object from piece to id or, for
// Unigram, an array of [piece, score] in id order.
type pieceTable []listedPiece

type listedPiece struct {
	id   int64
	text []byte
}

func (l pieceTable) anyStartsWith(prefix string) bool {
	return slices.ContainsFunc(l, func(p listedPiece) bool { return bytes.HasPrefix(p.text, []byte(prefix)) })
}

// endWords reports whether pieces mark the ends of words, as CLIP's do. A few
// that end so may be markup.
func (l pieceTable) endWords() bool {
	marked := 0
	for _, p := range l {
		if bytes.HasSuffix(p.text, []byte(wordEnd)) {
			marked++
		}
	}
	return marked > len(l)/10
}

var errNotPieces = errors.New("not a list of pieces")

// UnmarshalJSONFrom streams the pieces into one buffer, with no map in between.
func (l *pieceTable) UnmarshalJSONFrom(in *jsontext.Decoder) error {
	opening, err := in.ReadToken()
	if err != nil {
		return err
	}
	read, closing := readMember, jsontext.Kind('}')
	if opening.Kind() == '[' {
		read, closing = readScoredPair, ']'
	} else if opening.Kind() != '{' {
		return errNotPieces
	}
	var texts []byte
	for in.PeekKind() != closing && len(*l) <= maxSize {
		start, id := len(texts), int64(len(*l))
		if texts, err = read(in, texts, &id); err != nil {
			return &json.SemanticError{JSONPointer: in.StackPointer(), Err: err}
		}
		*l = append(*l, listedPiece{id, texts[start:]})
	}
	_, err = in.ReadToken()
	return err
}

func readMember(in *jsontext.Decoder, texts []byte, id *int64) ([]byte, error) {
	texts, err := appendString(in, texts)
	if err != nil {
		return nil, err
	}
	number, err := in.ReadValue()
	if err != nil {
		return nil, err
	}
	*id, err = strconv.ParseInt(string(number), 10, 64)
	return texts, err
}

func readScoredPair(in *jsontext.Decoder, texts []byte, _ *int64) ([]byte, error) {
	if opening, err := in.ReadToken(); err != nil || opening.Kind() != '[' {
		return nil, cmp.Or(err, errNotPieces)
	}
	texts, err := appendString(in, texts)
	if err = cmp.Or(err, in.SkipValue()); err != nil {
		return nil, err
	}
	if closing, err := in.ReadToken(); err != nil || closing.Kind() != ']' {
		return nil, cmp.Or(err, errNotPieces)
	}
	return texts, nil
}

func appendString(in *jsontext.Decoder, dst []byte) ([]byte, error) {
	quoted, err := in.ReadValue()
	if err != nil || quoted.Kind() != '"' {
		return nil, cmp.Or(err, errNotPieces)
	}
	return jsontext.AppendUnquote(dst, quoted)
}
