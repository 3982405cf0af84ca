package kernel

import "math"

// Moments sums, in float64, the differences of values from center and their squares.
func Moments[T Float](values []T, center float64) (sum, squares float64) {
	done, sum, squares := vectorMoments(values, center)
	for _, x := range values[done:] {
		d := float64(x) - center
		sum += d
		squares += d * d
	}
	return sum, squares
}

// MomentsEach adds the difference of values[i] from centers[i] to sums[i], and its square to squares[i].
func MomentsEach[T Float](sums, squares, centers []float64, values []T) {
	sums, squares, centers = sums[:len(values)], squares[:len(values)], centers[:len(values)]
	for i := vectorMomentsEach(sums, squares, centers, values); i < len(values); i++ {
		d := float64(values[i]) - centers[i]
		sums[i] += d
		squares[i] += d * d
	}
}

// AddEach adds values[i] to sums[i].
func AddEach[T Float](sums []float64, values []T) {
	sums = sums[:len(values)]
	for i := vectorAddEach(sums, values); i < len(values); i++ {
		sums[i] += float64(values[i])
	}
}

// CountNonFinite counts the NaNs and the infinities among fewer than 2^32 values.
func CountNonFinite[T Float](values []T) (nans, infs uint32) {
	done, nans, infs := vectorCountNonFinite(values)
	for _, x := range values[done:] {
		if IsNaN(x) {
			nans++
		} else if math.IsInf(float64(x), 0) {
			infs++
		}
	}
	return nans, infs
}
