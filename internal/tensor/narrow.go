package tensor

// Narrow is [Convert] to int32 for integer types. It reports whether every
// value fitted. For Uint32, dst may be the same memory as src.
func Narrow(dst []int32, t DType, src []byte) (fits bool) {
	var excess uint64
	switch t {
	case Uint32:
		for _, v := range Cast[uint32](src) {
			excess |= uint64(v >> 31)
		}
	case Uint64:
		for _, v := range Cast[uint64](src) {
			excess |= v >> 31
		}
	case Int64:
		for _, v := range Cast[int64](src) {
			excess |= uint64(v+1<<31) >> 32
		}
	}
	Convert(dst, t, src)
	return excess == 0
}
