//go:build !purego

package kernel

import (
	"math"
	"unsafe"

	"github.com/klauspost/cpuid/v2"
)

// Each function here picks the routine for its types, and returns how many
// leading elements that has dealt with: none if there is no such routine.

var useAVX2 = cpuid.CPU.Supports(cpuid.AVX2, cpuid.FMA3, cpuid.F16C, cpuid.BMI1)

// groups returns how many of values the AVX2 routines can take.
func groups[T Number](values []T) int {
	if !useAVX2 {
		return 0
	}
	return len(values) &^ 15
}

func start[T Number](values []T) *byte { return (*byte)(unsafe.Pointer(unsafe.SliceData(values))) }

func is[Want, T Number]() bool {
	_, ok := any((*T)(nil)).(*Want)
	return ok
}

type conversion[From, To Number] struct{}

func vectorConvert[To, From Number](dst []To, src []From) int {
	d, s, n := start(dst), start(src), groups(src)
	if n == 0 {
		return 0
	}
	switch any(conversion[From, To]{}).(type) {
	case conversion[uint16, int32]:
		uint16ToInt32(d, s, n)
	case conversion[uint16, int64]:
		uint16ToInt64(d, s, n)
	case conversion[int64, int32]:
		int64ToInt32(d, s, n)
	case conversion[int32, int64]:
		int32ToInt64(d, s, n)
	case conversion[uint32, int64]:
		uint32ToInt64(d, s, n)
	case conversion[uint8, float32]:
		uint8ToFloat32(d, s, n)
	case conversion[int8, float32]:
		int8ToFloat32(d, s, n)
	case conversion[uint16, float32]:
		uint16ToFloat32(d, s, n)
	case conversion[int16, float32]:
		int16ToFloat32(d, s, n)
	case conversion[int32, float64]:
		int32ToFloat64(d, s, n)
	case conversion[uint32, float64]:
		uint32ToFloat64(d, s, n)
	case conversion[int64, float64]:
		int64ToFloat64(d, s, n)
	case conversion[uint64, float64]:
		uint64ToFloat64(d, s, n)
	default:
		return 0
	}
	return n
}

func vectorFloat16[To Number](dst []To, src []uint16) int {
	if n := groups(src); n > 0 && is[float32, To]() {
		float16ToFloat32(start(dst), start(src), n)
		return n
	}
	return 0
}

func vectorBFloat16[To Number](dst []To, src []uint16) int {
	if n := groups(src); n > 0 && is[float32, To]() {
		bfloat16ToFloat32(start(dst), start(src), n)
		return n
	}
	return 0
}

func vectorNarrow(dst []int32, src []int64) (n int, fits bool) {
	n = groups(src)
	return n, n == 0 || int64ToInt32(start(dst), start(src), n)
}

func vectorGather[T Number](dst, src []T, stride int) int {
	n, size := groups(dst), int(unsafe.Sizeof(dst[0]))
	switch {
	case n == 0:
	case size == 1:
		gather8(start(dst), start(src), n, stride*size)
	case size == 2:
		gather16(start(dst), start(src), n, stride*size)
	case size == 4:
		gather32(start(dst), start(src), n, stride*size)
	default:
		gather64(start(dst), start(src), n, stride*size)
	}
	return n
}

// extremeRoutines take whole cache lines, and pass an element in the low bits of a uint64.
type extremeRoutines struct {
	minMax      func(src *byte, n int) (lo, hi uint64)
	minMaxEach  func(lo, hi, src *byte, n int)
	skipUnequal func(src *byte, n int, value uint64) int
}

// routinesFor also returns how many of values the routines can take.
func routinesFor[T Number](values []T) (r extremeRoutines, n int) {
	var element T
	switch any(element).(type) {
	case uint8:
		r = extremeRoutines{minMaxUint8, minMaxEachUint8, skipUnequalUint8}
	case int8:
		r = extremeRoutines{minMaxInt8, minMaxEachInt8, skipUnequalInt8}
	case uint16:
		r = extremeRoutines{minMaxUint16, minMaxEachUint16, skipUnequalUint16}
	case int16:
		r = extremeRoutines{minMaxInt16, minMaxEachInt16, skipUnequalInt16}
	case uint32:
		r = extremeRoutines{minMaxUint32, minMaxEachUint32, skipUnequalUint32}
	case int32:
		r = extremeRoutines{minMaxInt32, minMaxEachInt32, skipUnequalInt32}
	case uint64:
		r = extremeRoutines{minMaxUint64, minMaxEachUint64, skipUnequalUint64}
	case int64:
		r = extremeRoutines{minMaxInt64, minMaxEachInt64, skipUnequalInt64}
	case float32:
		r = extremeRoutines{minMaxFloat32, minMaxEachFloat32, skipUnequalFloat32}
	case float64:
		r = extremeRoutines{minMaxFloat64, minMaxEachFloat64, skipUnequalFloat64}
	}
	if !useAVX2 || r.minMax == nil {
		return r, 0
	}
	return r, len(values) &^ (64/int(unsafe.Sizeof(element)) - 1)
}

func lowBits[T Number](bits *uint64) *T { return (*T)(unsafe.Pointer(bits)) }

func vectorMinMax[T Number](lo, hi *T, values []T) int {
	r, n := routinesFor(values)
	if n > 0 {
		least, greatest := r.minMax(start(values), n)
		*lo, *hi = *lowBits[T](&least), *lowBits[T](&greatest)
	}
	return n
}

func vectorMinMaxEach[T Number](lo, hi, values []T) int {
	r, n := routinesFor(values)
	if n > 0 {
		r.minMaxEach(start(lo), start(hi), start(values), n)
	}
	return n
}

func vectorSkipUnequal[T Number](values []T, value T) int {
	r, n := routinesFor(values)
	if n == 0 {
		return 0
	}
	var bits uint64
	*lowBits[T](&bits) = value
	return r.skipUnequal(start(values), n, bits)
}

func vectorMoments[T Float](values []T, center float64) (n int, sum, squares float64) {
	switch n = groups(values); {
	case n == 0:
	case is[float32, T]():
		sum, squares = momentsFloat32(start(values), n, center)
	default:
		sum, squares = momentsFloat64(start(values), n, center)
	}
	return n, sum, squares
}

func vectorMomentsEach[T Float](sums, squares, centers []float64, values []T) (n int) {
	switch n = groups(values); {
	case n == 0:
	case is[float32, T]():
		momentsEachFloat32(start(sums), start(squares), start(centers), start(values), n)
	default:
		momentsEachFloat64(start(sums), start(squares), start(centers), start(values), n)
	}
	return n
}

func vectorAddEach[T Float](sums []float64, values []T) (n int) {
	switch n = groups(values); {
	case n == 0:
	case is[float32, T]():
		addEachFloat32(start(sums), start(values), n)
	default:
		addEachFloat64(start(sums), start(values), n)
	}
	return n
}

func vectorCountNonFinite[T Float](values []T) (n int, nans, infs uint32) {
	switch n = groups(values); {
	case n == 0:
	case is[float32, T]():
		nans, infs = countNonFiniteFloat32(start(values), n)
	default:
		nans, infs = countNonFiniteFloat64(start(values), n)
	}
	return n, nans, infs
}

// vectorDots deals with all of the rows, or with none.
func vectorDots[T Number](dots []Dot, query []float32, rows []T, kind rowKind) (done bool) {
	const dotGroup = 32
	n := (len(query) - 1) &^ (dotGroup - 1)
	if !useAVX2 || n <= 0 || len(dots) == 0 {
		return false
	}
	var mask [dotGroup]int32
	overlap := n + dotGroup - len(query)
	for i := overlap; i < dotGroup; i++ {
		mask[i] = -1
	}
	routine := [...]func(dst, query, src, mask *byte, n, back, rows int){
		float32Rows: dotsFloat32, float16Rows: dotsFloat16, bfloat16Rows: dotsBFloat16,
	}[kind]
	routine((*byte)(unsafe.Pointer(&dots[0])), start(query), start(rows), start(mask[:]), n, -overlap, len(dots))
	return true
}

func vectorMarkRuns(marks []uint64, values, run []int32) (words int) {
	if !useAVX2 || len(marks) == 0 {
		return 0
	}
	markRunsInt32(start(marks), start(values), start(run), len(run), len(marks))
	return len(marks)
}

func vectorSkipOutside(values []int32, lo, hi int32) int {
	n := groups(values)
	if n == 0 {
		return 0
	}
	// AVX2 compares only signed numbers, so the range is moved to start at the least of them.
	shift := math.MinInt32 - lo
	return skipAboveInt32(start(values), n, shift, hi+shift)
}

func vectorCommonPrefix(a, b []int32) int {
	n := groups(a)
	if n == 0 {
		return 0
	}
	return skipCommonInt32(start(a), start(b), n)
}

func vectorHashShingles(hashes []uint32, values []int32) (n int, checksum uint64) {
	if n = groups(hashes); n > 0 {
		checksum = hashShinglesInt32(start(hashes), start(values), start(shingleFactors[:]), n)
	}
	return n, checksum
}
