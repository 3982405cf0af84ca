package tensor

import (
	"unsafe"

	"laltweb/internal/tensor/kernel"
)

// Number is a Go type that stored elements are read as.
type Number = kernel.Number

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

// Resize returns n elements of any value, in buffer's memory if that is enough.
func Resize[T any](buffer []T, n int) []T {
	if n <= cap(buffer) {
		return buffer[:n]
	}
	// slices.Grow would touch every new page, in one step that holds up the garbage collector.
	return make([]T, n, max(n, cap(buffer)+cap(buffer)/4))
}

// Zeros is [Resize] for n zeros.
func Zeros[T any](buffer []T, n int) []T {
	buffer = Resize(buffer, n)
	clear(buffer)
	return buffer
}

// Convert decodes the elements in src, of type t, into the start of dst, by
// Go's rules of conversion.
func Convert[T Number](dst []T, t DType, src []byte) {
	switch t {
	case Bool, Uint8:
		kernel.Convert(dst, src)
	case Int8:
		kernel.Convert(dst, Cast[int8](src))
	case Uint16:
		kernel.Convert(dst, Cast[uint16](src))
	case Int16:
		kernel.Convert(dst, Cast[int16](src))
	case Uint32:
		kernel.Convert(dst, Cast[uint32](src))
	case Int32:
		kernel.Convert(dst, Cast[int32](src))
	case Uint64:
		kernel.Convert(dst, Cast[uint64](src))
	case Int64:
		kernel.Convert(dst, Cast[int64](src))
	case Float16:
		kernel.Float16(dst, Cast[uint16](src))
	case BFloat16:
		kernel.BFloat16(dst, Cast[uint16](src))
	case Float32:
		kernel.Convert(dst, Cast[float32](src))
	case Float64:
		kernel.Convert(dst, Cast[float64](src))
	}
}
