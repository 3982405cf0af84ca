package onnx

import (
	"encoding/binary"
	"fmt"

	"google.golang.org/protobuf/encoding/protowire"

	"laltweb/internal/tensor"
)

// A list is a repeated number, which protobuf lets a writer spread over any
// number of fields, each a single value or a packed run.
type list struct {
	number protowire.Number
	kind   protowire.Type
	fields int
	// first is the first field, and end the end of the last.
	first field
	end   int64
}

func (l *list) add(f field) {
	if l.fields == 0 {
		l.number, l.first = f.number, f
	}
	l.fields, l.end = l.fields+1, f.end
}

// chunk returns the list as a tensor's data. One packed run of floats needs no decoding.
func (l list) chunk(t *tensor.Tensor) tensor.Chunk {
	if l.fields == 1 && l.first.kind == protowire.BytesType && l.kind != protowire.VarintType {
		return tensor.Chunk{Offset: l.first.start, Length: l.end - l.first.start}
	}
	size := t.DType.Size()
	chunk := tensor.Chunk{Offset: l.first.tagAt, Length: l.end - l.first.tagAt}
	chunk.Decode = func(dst, stored []byte) error { return l.decode(dst, stored, size) }
	if need, err := tensor.ByteSize(t.DType, t.Shape); err == nil && need/int64(size) > chunk.Length {
		chunk.Err = fmt.Errorf("shape %v needs %d values, but only %d bytes are stored", t.Shape, need/int64(size), chunk.Length)
	}
	return chunk
}

func (l list) decode(dst, stored []byte, size int) error {
	r := reader{window: stored, size: int64(len(stored))}
	count, need := 0, len(dst)/size
	var element [8]byte
	for f := range r.fields(extent{0, r.size}) {
		if f.number != l.number {
			continue
		}
		for value := range r.numbers(f, l.kind, r.bytes) {
			if count < need {
				binary.LittleEndian.PutUint64(element[:], value)
				copy(dst[count*size:], element[:size])
			}
			count++
		}
	}
	if count != need {
		r.fail("its shape needs %d values, but %d are stored", need, count)
	}
	return r.err
}
