package vocab

import (
	"fmt"
	"sync"
)

// A Pipeline says how a tokenizer turns text into ids. It follows the layout of
// tokenizer.json, and the other files are translated into that.
type Pipeline struct {
	// Added tokens are taken out of the text first.
	Added []AddedToken
	// Normalizers rewrite the rest, PreTokenizers cut it into words, and Model encodes each word.
	Normalizers, PreTokenizers []Step
	Model                      Model
}

// The types of step and model that tokenizer.json does not have.
const (
	// SentencePieceNormalizer applies CharsMap and SentencePiece's rules for spaces.
	SentencePieceNormalizer = "SentencePiece"
	SentencePieceBPE        = "SentencePiece BPE"
	SentencePieceUnigram    = "SentencePiece Unigram"
	// RankedBytes is tiktoken's BPE, which merges the pair whose bytes have the lowest id.
	RankedBytes = "tiktoken"
)

// A Model is the part of a tokenizer that encodes one word.
type Model struct {
	// Type is BPE, Unigram, WordPiece, WordLevel, or one of the constants above.
	Type   string
	Pieces []Piece
	// Merges are BPE's pairs of pieces, the first to apply first.
	Merges [][2]string
	// Unknown is the id for what the pieces cannot spell, or None.
	Unknown int64
	ModelOptions
}

// ModelOptions are the settings of all types of model in a tokenizer.json.
type ModelOptions struct {
	ByteFallback bool    `json:"byte_fallback"`
	FuseUnknown  bool    `json:"fuse_unk"`
	IgnoreMerges bool    `json:"ignore_merges"`
	Dropout      float64 `json:"dropout"`
	WordPrefix   string  `json:"continuing_subword_prefix"`
	WordSuffix   string  `json:"end_of_word_suffix"`
	MaxWordChars int     `json:"max_input_chars_per_word"`
}

// A Piece is a token of the model, as its file spells it.
type Piece struct {
	ID    int64
	Text  string
	Score float64
	Type  PieceType
}

// A PieceType is SentencePiece's, with its numbers. Other files leave it 0.
type PieceType uint8

// The types of piece.
const (
	NormalPiece PieceType = iota + 1
	UnknownPiece
	ControlPiece
	UserDefinedPiece
	UnusedPiece
	BytePiece
)

// CannotEncode names what keeps laltweb from giving exactly the ids that a tokenizer's own library gives.
type CannotEncode string

func (why CannotEncode) Error() string { return string(why) }

// cannotEncode records why the file gives no pipeline. It can still be used for decoding.
func (b *builder) cannotEncode(format string, args ...any) {
	if b.pipeline != nil {
		b.failf("%w", CannotEncode(fmt.Sprintf(format, args...)))
	}
}

// Pipeline reads the tokenizer's files again, this time for all that encoding needs.
func (v *Vocabulary) Pipeline() (*Pipeline, error) {
	b := newBuilder(v.Name)
	b.pipeline = &Pipeline{Model: Model{Unknown: None}}
	if err := v.source(b); err != nil {
		return nil, err
	}
	return b.pipeline, b.err
}

// addSpecialsToPipeline is for a file that does not list its added tokens.
func (b *builder) addSpecialsToPipeline() {
	for id, t := range b.tokens {
		if b.pipeline != nil && (t.kind == Special || t.kind == Unknown) {
			b.pipeline.Added = append(b.pipeline.Added, AddedToken{ID: int64(id), Content: string(b.bytesOf(t)), Special: true})
		}
	}
}

// textPieces returns the ordinary tokens, for a model whose pieces are their bytes.
func (b *builder) textPieces() []Piece {
	pieces, data := make([]Piece, 0, len(b.tokens)), string(b.data)
	for id, t := range b.tokens {
		if t.kind == Text {
			pieces = append(pieces, Piece{ID: int64(id), Text: data[t.start:][:t.length]})
		}
	}
	return pieces
}

// derived holds what a package above has built from a vocabulary.
type derived struct {
	mu    sync.Mutex
	value any
}

// Derived returns what build makes of v, which is its encoder. It calls build until
// that succeeds once, and keeps the result for as long as v lasts.
func Derived[T any](v *Vocabulary, build func(*Vocabulary) (T, error)) (T, error) {
	v.derived.mu.Lock()
	defer v.derived.mu.Unlock()
	if known, ok := v.derived.value.(T); ok {
		return known, nil
	}
	built, err := build(v)
	if err == nil {
		v.derived.value = built
	}
	return built, err
}
