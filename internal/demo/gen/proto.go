package main

import (
	"math"

	"google.golang.org/protobuf/encoding/protowire"
)

// marshal returns a SentencePiece .model. The numbers are those of sentencepiece_model.proto.
func (m *model) marshal() []byte {
	const normal, unknown, control, byteFallback, bpe = 1, 2, 3, 6, 2
	var file message
	for id, piece := range m.pieces {
		kind, score := normal, 0
		switch {
		case id == unk:
			kind = unknown
		case id < firstByte:
			kind = control
		case id < firstText:
			kind = byteFallback
		default:
			score = firstText - id
		}
		file = file.bytes(1, message{}.bytes(1, []byte(piece)).float(2, float32(score)).varint(3, kind))
	}
	trainer := message{}.
		varint(3, bpe).           // model_type
		varint(4, len(m.pieces)). // vocab_size
		varint(35, 1)             // byte_fallback
	normalizer := message{}.
		bytes(1, []byte("identity")). // name
		varint(4, 0)                  // remove_extra_whitespaces
	return file.bytes(2, trainer).bytes(3, normalizer)
}

type message []byte

func (m message) bytes(field protowire.Number, value []byte) message {
	return protowire.AppendBytes(protowire.AppendTag(m, field, protowire.BytesType), value)
}

func (m message) varint(field protowire.Number, value int) message {
	return protowire.AppendVarint(protowire.AppendTag(m, field, protowire.VarintType), uint64(value))
}

func (m message) float(field protowire.Number, value float32) message {
	return protowire.AppendFixed32(protowire.AppendTag(m, field, protowire.Fixed32Type), math.Float32bits(value))
}
