package vocab

import (
	"iter"

	"google.golang.org/protobuf/encoding/protowire"
)

// A protoField has an integer, be it a varint or the bits of a float, or else bytes.
type protoField struct {
	number  protowire.Number
	integer uint64
	bytes   []byte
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
		f.integer, n = protowire.ConsumeVarint(value)
	case protowire.Fixed32Type:
		var bits uint32
		bits, n = protowire.ConsumeFixed32(value)
		f.integer = uint64(bits)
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
