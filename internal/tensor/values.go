package tensor

import (
	"iter"
	"slices"
)

// Values are elements in memory, little-endian.
type Values struct {
	DType DType
	Data  []byte
}

// Len returns the number of elements.
func (v Values) Len() int { return len(v.Data) / v.DType.Size() }

// Size returns the bytes held.
func (v Values) Size() int64 { return int64(len(v.Data)) }

// Blocks converts values to T a few at a time. A block is valid until the next.
func Blocks[T Number](v Values) iter.Seq[[]T] {
	const length = 1 << 15
	return func(yield func([]T) bool) {
		block := make([]T, min(v.Len(), length))
		for stored := range slices.Chunk(v.Data, length*v.DType.Size()) {
			Convert(block, v.DType, stored)
			if !yield(block[:len(stored)/v.DType.Size()]) {
				return
			}
		}
	}
}
