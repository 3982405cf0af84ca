//go:build !amd64 || purego

package kernel

// With no vector routines, every element is left to the plain loops.

func vectorConvert[To, From Number]([]To, []From) int               { return 0 }
func vectorFloat16[To Number]([]To, []uint16) int                   { return 0 }
func vectorBFloat16[To Number]([]To, []uint16) int                  { return 0 }
func vectorNarrow([]int32, []int64) (n int, fits bool)              { return 0, true }
func vectorGather[T Number](_, _ []T, _ int) int                    { return 0 }
func vectorMinMax[T Number](_, _ *T, _ []T) int                     { return 0 }
func vectorMinMaxEach[T Number](_, _, _ []T) int                    { return 0 }
func vectorSkipUnequal[T Number]([]T, T) int                        { return 0 }
func vectorMoments[T Float]([]T, float64) (n int, sum, sq float64)  { return 0, 0, 0 }
func vectorMomentsEach[T Float](_, _, _ []float64, _ []T) int       { return 0 }
func vectorAddEach[T Float]([]float64, []T) int                     { return 0 }
func vectorCountNonFinite[T Float]([]T) (n int, nans, infs uint32)  { return 0, 0, 0 }
func vectorDots[T Number]([]Dot, []float32, []T, rowKind) bool      { return false }
func vectorMarkRuns(_ []uint64, _, _ []int32) (words int)           { return 0 }
func vectorSkipOutside(_ []int32, _, _ int32) int                   { return 0 }
func vectorCommonPrefix(_, _ []int32) int                           { return 0 }
func vectorHashShingles([]uint32, []int32) (n int, checksum uint64) { return 0, 0 }
