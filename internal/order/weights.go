package order

import (
	"math"
	"strconv"
	"strings"

	"laltweb/internal/order/settings"
)

// A blend turns on the last bit of its weights, so sums are taken in the order
// of the library that the trainer calls. Products are wrapped in float64(),
// which keeps Go from fusing them with an addition, as it does on arm64.

// plainSum adds from left to right, as Python's sum did up to 3.11.
func plainSum(values []float64) (sum float64) {
	for _, value := range values {
		sum += value
	}
	return sum
}

// compensatedSum is Python's sum from 3.12 on: Neumaier's.
func compensatedSum(values []float64) float64 {
	var sum, lost float64
	for _, value := range values {
		next := sum + value
		if math.Abs(sum) >= math.Abs(value) {
			lost += sum - next + value
		} else {
			lost += value - next + sum
		}
		sum = next
	}
	return sum + lost
}

// pairwiseSum is numpy's sum.
func pairwiseSum(values []float64) float64 {
	const lanes, block = 8, 128
	n := len(values)
	switch {
	case n < lanes:
		return plainSum(values)
	case n > block:
		half := n / 2 / lanes * lanes
		return pairwiseSum(values[:half]) + pairwiseSum(values[half:])
	}
	var lane [lanes]float64
	for i, value := range values[:n-n%lanes] {
		lane[i%lanes] += value
	}
	sum := ((lane[0] + lane[1]) + (lane[2] + lane[3])) + ((lane[4] + lane[5]) + (lane[6] + lane[7]))
	for _, value := range values[n-n%lanes:] {
		sum += value
	}
	return sum
}

// normalize divides values by their sum.
func normalize(values []float64, sum func([]float64) float64) []float64 {
	total, shares := sum(values), make([]float64, len(values))
	for i, value := range values {
		shares[i] = value / total
	}
	return shares
}

// withFixedSurplus is the samples that GPT-NeoX, and Megatron up to core 0.10, ask of one dataset in a blend.
func withFixedSurplus(samples int64, weight float64) int64 {
	return int64(math.Ceil(float64(samples) * weight * 1.005))
}

const defaultSplit = "969, 30, 1"

// readSplit returns the numbers for training, validation and testing.
func readSplit(split settings.Value) []float64 {
	shares, ok := parseSplit(split.Or(defaultSplit).Text())
	if !ok {
		split.Failf(`up to three numbers such as %q, the first above 0`, defaultSplit)
		return []float64{1, 0, 0}
	}
	return shares
}

func parseSplit(text string) (shares []float64, ok bool) {
	shares = make([]float64, 3)
	numbers := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(` ,/"'[]`, r) })
	if len(numbers) > len(shares) {
		return nil, false
	}
	for i, number := range numbers {
		var err error
		if shares[i], err = strconv.ParseFloat(number, 64); err != nil || !(shares[i] >= 0 && shares[i] <= math.MaxFloat32) {
			return nil, false
		}
	}
	return shares, shares[0] > 0
}

// splitAtEdge is Megatron core's split, which rounds where the training share ends.
func splitAtEdge(shares []float64) func(int64) int64 {
	return func(sequences int64) int64 { return int64(math.RoundToEven(shares[0] * float64(sequences))) }
}

// splitByCounts is the older split, which rounds each share and leaves training the rest.
func splitByCounts(shares []float64) func(int64) int64 {
	return func(sequences int64) int64 {
		return max(0, sequences-splitAtEdge(shares[1:])(sequences)-splitAtEdge(shares[2:])(sequences))
	}
}

// everything is the split of a file that is all for training.
func everything(sequences int64) int64 { return sequences }
