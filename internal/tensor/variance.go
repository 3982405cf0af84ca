package tensor

import (
	"math"

	"laltweb/internal/tensor/kernel"
)

// variances serves var and std. A cell sums its elements' differences from a
// center, and their squares. The center starts at the first element and keeps
// moving to the mean, so a large mean does not drown a small variance.
type variances[T kernel.Float] struct {
	dtype                  DType
	centers, sums, squares []float64
}

// recenterEvery is how many elements a cell takes, one at a time, between moves of its center.
const recenterEvery = 512

// A spread is one cell.
type spread struct{ center, sum, squares float64 }

// around returns the same n elements as seen from another center.
func (s spread) around(center, n float64) spread {
	shift := center - s.center
	moved := spread{center, s.sum - n*shift, s.squares}
	if !math.IsInf(s.squares, 0) {
		moved.squares -= shift * (s.sum + moved.sum)
	}
	return moved
}

func (s spread) centered(n float64) spread { return s.around(s.center+s.sum/n, n) }

func (v *variances[T]) get(cell int64) spread {
	return spread{v.centers[cell], v.sums[cell], v.squares[cell]}
}

func (v *variances[T]) set(cell int64, s spread) {
	v.centers[cell], v.sums[cell], v.squares[cell] = s.center, s.sum, s.squares
}

func (v *variances[T]) reset(cells int) {
	v.centers, v.sums, v.squares = Zeros(v.centers, cells), Zeros(v.sums, cells), Zeros(v.squares, cells)
}

func (v *variances[T]) along(b *block) {
	values, s := elements[T](b, v.dtype), v.get(b.cell)
	if b.seen == 0 {
		s.center = float64(values[0])
	}
	sum, squares := kernel.Moments(values, s.center)
	s.sum += sum
	s.squares += squares
	v.set(b.cell, s.centered(float64(b.seen)+float64(len(values))))
}

func (v *variances[T]) across(b *block) {
	values := elements[T](b, v.dtype)
	if b.seen == 0 {
		kernel.Convert(v.centers[b.cell:], values)
	} else if b.seen%recenterEvery == 0 {
		for cell := b.cell; cell < b.cell+int64(len(values)); cell++ {
			v.set(cell, v.get(cell).centered(float64(b.seen)))
		}
	}
	kernel.MomentsEach(v.sums[b.cell:], v.squares[b.cell:], v.centers[b.cell:], values)
}

func (v *variances[T]) merge(other accumulator, m merge) {
	partial := other.(*variances[T]) // Both come from newAccumulators.
	seen, added := float64(m.seen), float64(m.added)
	for from, to := range m.cells {
		s := partial.get(from)
		if m.seen > 0 {
			held := v.get(to)
			mean := held.center + (held.sum+s.sum+added*(s.center-held.center))/(seen+added)
			held, s = held.around(mean, seen), s.around(mean, added)
			s.sum += held.sum
			s.squares += held.squares
		}
		v.set(to, s)
	}
}

func (v *variances[T]) result(op Op, depth int64) (Values, bool) {
	if op != Var && op != Std {
		return Values{}, false
	}
	return computed(len(v.sums), func(cell int) float64 {
		s := v.get(int64(cell)).centered(float64(depth))
		variance := max(s.squares-s.sum*s.sum/float64(depth), 0) / float64(depth)
		if op == Std {
			return math.Sqrt(variance)
		}
		return variance
	}), true
}
