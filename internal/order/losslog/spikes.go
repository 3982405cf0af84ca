package losslog

import (
	"math"
	"slices"
)

// A loss is a spike when it is not finite, or stands out from those just
// before it: above their median by many deviations, and by enough to matter.
const (
	window        = 64
	minWindow     = 8
	minDeviations = 6
	minRise       = 0.05
)

// A Spike is a run of points that stand out. Its cause is likely at its onset, not at its peak.
type Spike struct {
	// Step is the first such point's. The loss logged there covers the steps from From on.
	Step, From int64
	// Peak is the point with the highest loss.
	Peak Point
	// Baseline is the median loss before the spike.
	Baseline float64
}

// Height returns the peak as a multiple of the baseline. It is infinite for a loss that is not finite.
func (s Spike) Height() float64 {
	if !IsFinite(s.Peak.Loss) {
		return math.Inf(1)
	}
	return s.Peak.Loss / max(math.Abs(s.Baseline), math.SmallestNonzeroFloat64)
}

// IsFinite reports whether a loss is a number that can be drawn.
func IsFinite(loss float64) bool { return !math.IsNaN(loss) && !math.IsInf(loss, 0) }

func findSpikes(points []Point) (spikes []Spike) {
	// recent has the last finite losses as they came, and sorted has them in order.
	var recent, sorted []float64
	within := false
	for i, point := range points {
		median, limit := threshold(sorted)
		stands := !IsFinite(point.Loss) || point.Loss > limit
		switch {
		case stands && !within:
			spikes = append(spikes, Spike{Step: point.Step, From: min(points[max(i-1, 0)].Step+1, point.Step), Peak: point, Baseline: median})
		case stands:
			if peak := &spikes[len(spikes)-1].Peak; IsFinite(peak.Loss) && (!IsFinite(point.Loss) || point.Loss > peak.Loss) {
				*peak = point
			}
		}
		if within = stands; !IsFinite(point.Loss) {
			continue
		}
		if recent = append(recent, point.Loss); len(recent) > window {
			oldest, _ := slices.BinarySearch(sorted, recent[0])
			recent, sorted = recent[1:], slices.Delete(sorted, oldest, oldest+1)
		}
		place, _ := slices.BinarySearch(sorted, point.Loss)
		sorted = slices.Insert(sorted, place, point.Loss)
	}
	return spikes
}

// threshold returns the median of some losses, and the loss above which the next stands out.
func threshold(sorted []float64) (median, limit float64) {
	if len(sorted) == 0 {
		return 0, math.Inf(1)
	}
	median, deviation := Spread(sorted)
	if len(sorted) < minWindow {
		return median, math.Inf(1)
	}
	// Few losses tell their deviation poorly, so they get a wider margin.
	deviations := minDeviations * (1 + float64(minWindow)/float64(len(sorted)))
	return median, median + max(deviations*deviation, minRise*math.Abs(median))
}

// Spread returns the median of some sorted values, and their standard deviation
// as the quartiles give it, so that outliers sway neither.
func Spread(sorted []float64) (median, deviation float64) {
	const rangePerDeviation = 1.349 // Between the quartiles of a normal distribution.
	n := len(sorted)
	return sorted[n/2], (sorted[n*3/4] - sorted[n/4]) / rangePerDeviation
}
