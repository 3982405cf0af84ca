package tensor

import (
	"fmt"
	"math"
)

// maxRank is numpy's limit on the number of axes.
const maxRank = 64

// ByteSize returns the bytes in an array, or an error if its shape is impossible.
func ByteSize(t DType, shape []int64) (int64, error) {
	if len(shape) > maxRank {
		return 0, fmt.Errorf("the shape has %d axes, over the limit of %d", len(shape), maxRank)
	}
	// Axes of length 0 are left out, so that no product of the others overflows either.
	size := int64(t.Size())
	for _, n := range shape {
		if n < 0 {
			return 0, fmt.Errorf("the shape %v has a negative length", shape)
		}
		if n > math.MaxInt64/size {
			return 0, fmt.Errorf("the shape %v needs more than 2^63 bytes", shape)
		}
		size *= max(n, 1)
	}
	return product(shape) * int64(t.Size()), nil
}

func product(shape []int64) int64 {
	count := int64(1)
	for _, n := range shape {
		count *= n
	}
	return count
}
