package kernel

import (
	"math"

	"github.com/x448/float16"
)

// Convert sets the start of dst to the elements of src, by Go's rules of conversion.
func Convert[To, From Number](dst []To, src []From) {
	dst = dst[:len(src)]
	if same, ok := any(src).([]To); ok {
		copy(dst, same)
		return
	}
	for i := vectorConvert(dst, src); i < len(src); i++ {
		dst[i] = To(src[i])
	}
}

// Float16 is Convert for IEEE half-precision floats.
func Float16[To Number](dst []To, src []uint16) {
	dst = dst[:len(src)]
	for i := vectorFloat16(dst, src); i < len(src); i++ {
		dst[i] = To(float16.Frombits(src[i]).Float32())
	}
}

// BFloat16 is Convert for the upper halves of float32s.
func BFloat16[To Number](dst []To, src []uint16) {
	dst = dst[:len(src)]
	for i := vectorBFloat16(dst, src); i < len(src); i++ {
		dst[i] = To(math.Float32frombits(uint32(src[i]) << 16))
	}
}

// Narrow is Convert, and reports whether it kept every value.
func Narrow(dst []int32, src []int64) (fits bool) {
	dst = dst[:len(src)]
	done, fits := vectorNarrow(dst, src)
	var lost int64
	for i := done; i < len(src); i++ {
		dst[i] = int32(src[i])
		lost |= int64(dst[i]) ^ src[i]
	}
	return fits && lost == 0
}

// Gather fills dst with every stride-th element of src. The stride must be positive.
func Gather[T Number](dst, src []T, stride int) {
	if len(dst) == 0 {
		return
	}
	src = src[:(len(dst)-1)*stride+1]
	for i := vectorGather(dst, src, stride); i < len(dst); i++ {
		dst[i] = src[i*stride]
	}
}
