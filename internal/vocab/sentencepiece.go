package vocab

import (
	"errors"
	"iter"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
)

// A SentencePiece .model is one protobuf message, written in this order:
//
//	1  piece, repeated in id order: 1 text, 2 score, 3 type (normal if absent)
//	2  trainer spec: 24 the dummy space trails, 41 BOS, 42 EOS, 43 pad id
//	3  normalizer spec: 2 the rule, as a [charsMap], 3 dummy prefix (true if absent)
//
// In a piece U+2581 is a space, and one of the byte type reads <0xNN>.
const (
	modelPiece, modelTrainer, modelNormalizer         = 1, 2, 3
	pieceText, pieceType                              = 1, 3
	trainerSuffix, trainerBOS, trainerEOS, trainerPad = 24, 41, 42, 43
	normalizerRule, normalizerDummyPrefix             = 2, 3
	typeUnknown, typeControl, typeUser, typeByte      = 2, 3, 4, 6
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
	b.readTrainerSpec(trainer)
	return b.readNormalizerSpec(normalizer)
}

func (b *builder) addModelPiece(message []byte) {
	var piece []byte
	var pieceKind uint64
	for f := range b.fields(message) {
		switch f.number {
		case pieceText:
			piece = f.bytes
		case pieceType:
			pieceKind = f.varint
		}
	}
	if pieceKind == typeUser {
		b.added[b.next()] = string(piece)
		b.keepLiteral(string(piece))
	}
	value, spellsByte := fallbackByte(piece)
	switch {
	case pieceKind == typeUnknown:
		b.add(b.next(), piece, Unknown)
	case pieceKind == typeControl:
		b.add(b.next(), piece, Special)
	case spellsByte && pieceKind == typeByte:
		b.add(b.next(), []byte{value}, Byte)
	case spellsByte:
		b.add(b.next(), piece, Text)
	default:
		b.addPiece(b.next(), piece)
	}
}

func (b *builder) readNormalizerSpec(message []byte) (err error) {
	var rule []byte
	for f := range b.fields(message) {
		switch f.number {
		case normalizerDummyPrefix:
			b.decoder.dummySpace = b.decoder.dummySpace && f.varint != 0
		case normalizerRule:
			rule = f.bytes
		}
	}
	b.normalizers, err = charsMapNormalizers(rule)
	return err
}

func (b *builder) readTrainerSpec(message []byte) {
	bos, eos, pad := int32(1), int32(2), int32(None)
	for f := range b.fields(message) {
		switch f.number {
		case trainerSuffix:
			b.decoder.dummySpace = f.varint == 0
		case trainerBOS:
			bos = int32(f.varint)
		case trainerEOS:
			eos = int32(f.varint)
		case trainerPad:
			pad = int32(f.varint)
		}
	}
	b.BOS, b.EOS, b.Pad = b.reserved(int64(bos)), b.reserved(int64(eos)), b.reserved(int64(pad))
}

// reserved returns id if its piece is a control or user-defined one, else None.
// A converted model can leave the default ids pointing at ordinary pieces.
func (b *builder) reserved(id int64) int64 {
	if b.Kind(id) != Special && !slices.Contains(b.literals, string(b.Bytes(id))) {
		return None
	}
	return b.special(id)
}

type protoField struct {
	number protowire.Number
	varint uint64
	bytes  []byte
}

// fields walks a protobuf message, until the builder fails.
func (b *builder) fields(message []byte) iter.Seq[protoField] {
	return func(yield func(protoField) bool) {
		for rest := message; len(rest) > 0 && b.err == nil; {
			f, n := consumeField(rest)
			if n < 0 {
				b.failf("the SentencePiece model is cut short or corrupt after %d pieces", b.Size())
				return
			}
			if !yield(f) {
				return
			}
			rest = rest[n:]
		}
	}
}

// consumeField returns the first field and its length, which is negative if it is malformed.
func consumeField(message []byte) (protoField, int) {
	number, wireType, tagLength := protowire.ConsumeTag(message)
	if tagLength < 0 {
		return protoField{}, tagLength
	}
	f, value, n := protoField{number: number}, message[tagLength:], 0
	switch wireType {
	case protowire.VarintType:
		f.varint, n = protowire.ConsumeVarint(value)
	case protowire.BytesType:
		f.bytes, n = protowire.ConsumeBytes(value)
	default:
		n = protowire.ConsumeFieldValue(number, wireType, value)
	}
	if n < 0 {
		return f, n
	}
	return f, tagLength + n
}
