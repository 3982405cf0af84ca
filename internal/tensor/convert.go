package tensor

import (
	"math"
	"unsafe"

	"github.com/x448/float16"
)

// Number is a Go type that stored elements are read as.
type Number interface {
	~uint8 | ~int8 | ~uint16 | ~int16 | ~uint32 | ~int32 | ~uint64 | ~int64 | ~float32 | ~float64
}

// Cast views bytes as elements. Every supported processor is little-endian and
// allows unaligned loads.
func Cast[T Number](data []byte) []T {
	var element T
	n := len(data) / int(unsafe.Sizeof(element))
	if n == 0 {
		return nil
	}
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(data))), n)
}

// Bytes views elements as their stored bytes.
func Bytes[T Number](values []T) []byte {
	var element T
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(element)))
}

// Convert decodes the elements in src, of type t, into the start of dst, by
// Go's rules of conversion.
func Convert[T Number](dst []T, t DType, src []byte) {
	switch t {
	case Bool, Uint8:
		convert(dst, src)
	case Int8:
		convert(dst, Cast[int8](src))
	case Uint16:
		convert(dst, Cast[uint16](src))
	case Int16:
		convert(dst, Cast[int16](src))
	case Uint32:
		convert(dst, Cast[uint32](src))
	case Int32:
		convert(dst, Cast[int32](src))
	case Uint64:
		convert(dst, Cast[uint64](src))
	case Int64:
		convert(dst, Cast[int64](src))
	case Float16:
		for i, bits := range Cast[uint16](src) {
			dst[i] = T(float16.Frombits(bits).Float32())
		}
	case BFloat16:
		for i, bits := range Cast[uint16](src) {
			dst[i] = T(math.Float32frombits(uint32(bits) << 16))
		}
	case Float32:
		convert(dst, Cast[float32](src))
	case Float64:
		convert(dst, Cast[float64](src))
	}
}

func convert[To, From Number](dst []To, src []From) {
	dst = dst[:len(src)]
	for i, v := range src {
		dst[i] = To(v)
	}
}
