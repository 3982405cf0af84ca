package arrow

import (
	flatbuffers "github.com/google/flatbuffers/go"

	"laltweb/internal/tensor"
)

// An object is a FlatBuffer table. Its methods panic when it is corrupt.
type object struct{ flatbuffers.Table }

func rootOf(data []byte) object {
	return object{flatbuffers.Table{Bytes: data, Pos: flatbuffers.GetUOffsetT(data)}}
}

func slot(field int) flatbuffers.VOffsetT { return flatbuffers.VOffsetT(4 + 2*field) }

func (t object) at(position flatbuffers.UOffsetT) object {
	return object{flatbuffers.Table{Bytes: t.Bytes, Pos: t.Indirect(position)}}
}

func (t object) child(field int) (object, bool) {
	offset := flatbuffers.UOffsetT(t.Offset(slot(field)))
	if offset == 0 {
		return object{}, false
	}
	return t.at(t.Pos + offset), true
}

// vector returns the bytes of a vector whose elements have the given size, and where they start.
func (t object) vector(field, size int) ([]byte, flatbuffers.UOffsetT) {
	offset := flatbuffers.UOffsetT(t.Offset(slot(field)))
	if offset == 0 {
		return nil, 0
	}
	start := t.Vector(offset)
	return t.Bytes[start:][:t.VectorLen(offset)*size], start
}

func (t object) eachChild(field int, visit func(object)) {
	offsets, start := t.vector(field, 4)
	for i := 0; i < len(offsets); i += 4 {
		visit(t.at(start + flatbuffers.UOffsetT(i)))
	}
}

func (t object) appendInt64s(dst []int64, field, perElement int) []int64 {
	data, _ := t.vector(field, 8*perElement)
	return append(dst, tensor.Cast[int64](data)...)
}
