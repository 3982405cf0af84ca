package tensor

import "laltweb/internal/tensor/kernel"

// Narrow is [Convert] to int32 for integer types. It reports whether every
// value fitted. For Uint32, dst may be the same memory as src.
func Narrow(dst []int32, t DType, src []byte) (fits bool) {
	dst = dst[:len(src)/t.Size()]
	switch t {
	case Int64:
		return kernel.Narrow(dst, Cast[int64](src))
	case Uint64:
		return kernel.Narrow(dst, Cast[int64](src)) && noneNegative(dst)
	case Uint32:
		if same := Cast[int32](src); len(dst) > 0 && &dst[0] != &same[0] {
			copy(dst, same)
		}
		return noneNegative(dst)
	default:
		Convert(dst, t, src)
		return true
	}
}

func noneNegative(values []int32) bool {
	if len(values) == 0 {
		return true
	}
	lo, _ := kernel.MinMax(values)
	return lo >= 0
}
