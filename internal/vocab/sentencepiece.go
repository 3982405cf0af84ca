package vocab

import (
	"errors"
	"math"
	"slices"
)

// A SentencePiece .model is one protobuf message, written in this order:
//
//	1  piece, repeated in id order: 1 text, 2 score, 3 type (normal if absent)
//	2  trainer spec: 3 the model's type (Unigram if absent), 24 the dummy space trails,
//	   35 byte fallback, 41 BOS, 42 EOS, 43 pad id
//	3  normalizer spec: 2 the rule, as a [CharsMap], and three that are true if absent:
//	   3 add a dummy space, 4 remove extra spaces, 5 escape spaces
//
// In a piece U+2581 is a space, and one of the byte type reads <0xNN>.
const (
	modelPiece, modelTrainer, modelNormalizer                = 1, 2, 3
	pieceText, pieceScore, pieceType                         = 1, 2, 3
	trainerType, trainerSuffix, trainerByteFallback          = 3, 24, 35
	trainerBOS, trainerEOS, trainerPad                       = 41, 42, 43
	normalizerRule                                           = 2
	normalizerDummy, normalizerRemoveExtra, normalizerEscape = 3, 4, 5
	unigramType, bpeType                                     = 1, 2
)

// isSentencePiece reports whether head starts with a piece: its text, then its score or type.
func isSentencePiece(head []byte) bool {
	const firstField, scoreTag, typeTag = 0x0A, 0x15, 0x18
	if len(head) < 4 || head[0] != firstField || head[2] != firstField {
		return false
	}
	pieceEnd, textEnd := 2+int(head[1]), 4+int(head[3])
	switch pieceEnd - textEnd {
	case 2, 5, 7: // a type, a score, or both
		return textEnd < len(head) && (head[textEnd] == scoreTag || head[textEnd] == typeTag) &&
			(pieceEnd >= len(head) || head[pieceEnd] == firstField)
	}
	return false
}

func parseSentencePiece(b *builder, data []byte) error {
	b.decoder = sentencePieceDecoder()
	var trainer, normalizer []byte
	for f := range b.fields(data) {
		switch f.number {
		case modelPiece:
			b.addModelPiece(f.bytes)
		case modelTrainer:
			trainer = f.bytes
		case modelNormalizer:
			normalizer = f.bytes
		}
	}
	if b.err == nil && (trainer == nil || normalizer == nil) {
		return errors.New("it is cut short: the settings that follow a SentencePiece model's pieces are missing")
	}
	b.readNormalizerSpec(normalizer, b.readTrainerSpec(trainer))
	return nil
}

func (b *builder) addModelPiece(message []byte) {
	var text []byte
	piece := Piece{ID: b.next(), Type: NormalPiece}
	for f := range b.fields(message) {
		switch f.number {
		case pieceText:
			text = f.bytes
		case pieceScore:
			piece.Score = float64(math.Float32frombits(uint32(f.integer)))
		case pieceType:
			piece.Type = PieceType(f.integer)
		}
	}
	if b.pipeline != nil {
		piece.Text = string(text)
		b.pipeline.Model.Pieces = append(b.pipeline.Model.Pieces, piece)
	}
	if piece.Type == UserDefinedPiece {
		b.added[piece.ID] = string(text)
		b.keepLiteral(string(text))
	}
	value, spellsByte := fallbackByte(text)
	switch {
	case piece.Type == UnknownPiece:
		b.add(piece.ID, text, Unknown)
	case piece.Type == ControlPiece:
		b.add(piece.ID, text, Special)
	case spellsByte && piece.Type == BytePiece:
		b.add(piece.ID, []byte{value}, Byte)
	case spellsByte:
		b.add(piece.ID, text, Text)
	default:
		b.addPiece(piece.ID, text)
	}
}

func (b *builder) readNormalizerSpec(message []byte, dummyTrails bool) {
	step := Step{Type: SentencePieceNormalizer, Spaces: SpaceRules{Dummy: true, DummyTrails: dummyTrails, RemoveExtra: true, Escape: true}}
	for f := range b.fields(message) {
		switch f.number {
		case normalizerRule:
			step.CharsMap = f.bytes
		case normalizerDummy:
			step.Spaces.Dummy = f.integer != 0
		case normalizerRemoveExtra:
			step.Spaces.RemoveExtra = f.integer != 0
		case normalizerEscape:
			step.Spaces.Escape = f.integer != 0
		}
	}
	b.decoder.dummySpace = step.Spaces.Dummy && !dummyTrails
	b.setNormalizers([]Step{step})
}

func (b *builder) readTrainerSpec(message []byte) (dummyTrails bool) {
	bos, eos, pad := int32(1), int32(2), int32(None)
	modelType, byteFallback := uint64(unigramType), false
	for f := range b.fields(message) {
		switch f.number {
		case trainerType:
			modelType = f.integer
		case trainerSuffix:
			dummyTrails = f.integer != 0
		case trainerByteFallback:
			byteFallback = f.integer != 0
		case trainerBOS:
			bos = int32(f.integer)
		case trainerEOS:
			eos = int32(f.integer)
		case trainerPad:
			pad = int32(f.integer)
		}
	}
	b.BOS, b.EOS, b.Pad = b.reserved(int64(bos)), b.reserved(int64(eos)), b.reserved(int64(pad))
	if b.pipeline != nil {
		b.setSentencePieceModel(modelType, byteFallback)
	}
	return dummyTrails
}

func (b *builder) setSentencePieceModel(modelType uint64, byteFallback bool) {
	model := &b.pipeline.Model
	model.ByteFallback, model.FuseUnknown = byteFallback, true
	model.Unknown = int64(slices.IndexFunc(model.Pieces, func(p Piece) bool { return p.Type == UnknownPiece }))
	switch modelType {
	case unigramType:
		model.Type = SentencePieceUnigram
	case bpeType:
		model.Type = SentencePieceBPE
	default:
		b.cannotEncode("SentencePiece's word and char models are not implemented")
	}
}

// reserved returns id if its piece is a control or user-defined one, else None.
// A converted model can leave the default ids pointing at ordinary pieces.
func (b *builder) reserved(id int64) int64 {
	if b.Kind(id) != Special && !slices.Contains(b.literals, string(b.Bytes(id))) {
		return None
	}
	return b.special(id)
}
