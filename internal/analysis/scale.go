package analysis

import "math/bits"

// Scale maps a hash evenly onto the numbers below n, by its high bits and with no division.
func Scale(hash uint64, n int) int {
	scaled, _ := bits.Mul64(hash, uint64(n))
	return int(scaled)
}
