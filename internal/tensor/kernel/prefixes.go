package kernel

// SkipOutside returns how many values at the start are not from lo to hi. A
// range whose lo is above its hi wraps around, so 6 to 4 is all but 5.
func SkipOutside(values []int32, lo, hi int32) int {
	n := vectorSkipOutside(values, lo, hi)
	for n < len(values) && uint32(values[n]-lo) > uint32(hi-lo) {
		n++
	}
	return n
}

// SkipEqual returns how many values at the start equal one value.
func SkipEqual(values []int32, value int32) int { return SkipOutside(values, value+1, value-1) }

// CommonPrefix returns how many values at the start of a are those of b, which is no shorter.
func CommonPrefix(a, b []int32) int {
	b = b[:len(a)]
	n := vectorCommonPrefix(a, b)
	for n < len(a) && a[n] == b[n] {
		n++
	}
	return n
}
