package kernel

// MinMax returns the least and greatest of values, which must not be empty.
// If any is NaN, so are both.
func MinMax[T Number](values []T) (lo, hi T) {
	lo, hi = values[0], values[0]
	for _, x := range values[vectorMinMax(&lo, &hi, values):] {
		lo, hi = min(lo, x), max(hi, x)
	}
	return lo, hi
}

// MinMaxEach widens lo[i] and hi[i] to hold values[i]. NaN replaces both for good.
func MinMaxEach[T Number](lo, hi, values []T) {
	lo, hi = lo[:len(values)], hi[:len(values)]
	for i := vectorMinMaxEach(lo, hi, values); i < len(values); i++ {
		lo[i], hi[i] = min(lo[i], values[i]), max(hi[i], values[i])
	}
}

// Same reports whether a and b are equal or both NaN.
func Same[T Number](a, b T) bool { return a == b || IsNaN(a) && IsNaN(b) }

// Index returns the place of the first element that is the [Same] as value, or -1.
func Index[T Number](values []T, value T) int {
	for i := vectorSkipUnequal(values, value); i < len(values); i++ {
		if Same(values[i], value) {
			return i
		}
	}
	return -1
}
