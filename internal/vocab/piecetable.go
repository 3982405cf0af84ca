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

// A pieceTable is a model's vocabulary: an object from piece to id or, for
// Unigram, an array of [piece, score] in id order.
type pieceTable []listedPiece

type listedPiece struct {
	id    int64
	text  []byte
	score float64
}

func (l pieceTable) pieces() []Piece {
	pieces := make([]Piece, len(l))
	for i, p := range l {
		pieces[i] = Piece{ID: p.id, Text: string(p.text), Score: p.score}
	}
	return pieces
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
	var piece listedPiece
	for in.PeekKind() != closing && len(*l) <= maxSize {
		start := len(texts)
		piece.id = int64(len(*l))
		if texts, err = read(in, texts, &piece); err != nil {
			return &json.SemanticError{JSONPointer: in.StackPointer(), Err: err}
		}
		piece.text = texts[start:]
		*l = append(*l, piece)
	}
	_, err = in.ReadToken()
	return err
}

func readMember(in *jsontext.Decoder, texts []byte, piece *listedPiece) ([]byte, error) {
	texts, err := appendString(in, texts)
	if err != nil {
		return nil, err
	}
	number, err := in.ReadValue()
	if err != nil {
		return nil, err
	}
	piece.id, err = strconv.ParseInt(string(number), 10, 64)
	return texts, err
}

func readScoredPair(in *jsontext.Decoder, texts []byte, piece *listedPiece) ([]byte, error) {
	if opening, err := in.ReadToken(); err != nil || opening.Kind() != '[' {
		return nil, cmp.Or(err, errNotPieces)
	}
	texts, err := appendString(in, texts)
	if err = cmp.Or(err, json.UnmarshalDecode(in, &piece.score)); err != nil {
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
