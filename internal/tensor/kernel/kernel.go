// Package kernel holds the inner loops of conversions, folds, searches, hashes and dot products.
//
// Each function hands as many whole groups of elements as it can to an AVX2
// routine, chosen at run time, and finishes with a plain Go loop. On other
// processors, or with the purego build tag, that loop does all the work.
package kernel

//go:generate go run -C gen . -out ../avx2_amd64.s -stubs ../avx2_amd64.go -pkg kernel

// Float is a type whose sums have kernels.
type Float interface{ float32 | float64 }

// Number is any type of element.
type Number interface {
	~uint8 | ~int8 | ~uint16 | ~int16 | ~uint32 | ~int32 | ~uint64 | ~int64 | ~float32 | ~float64
}

// IsNaN reports whether x is a float that is not a number.
func IsNaN[T Number](x T) bool {
	return x != x //nolint:gocritic // Only NaN differs from itself.
}
