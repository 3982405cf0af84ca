package tensor

import (
	"math"

	"laltweb/internal/tensor/kernel"
)

// sums serves sum, mean and norm.
type sums[T kernel.Float] struct {
	dtype         DType
	withSquares   bool
	sums, squares []float64
}

var zeroCenters [blockLength]float64

func (s *sums[T]) reset(cells int) {
	if s.sums = Zeros(s.sums, cells); s.withSquares {
		s.squares = Zeros(s.squares, cells)
	}
}

func (s *sums[T]) along(b *block) {
	sum, squares := kernel.Moments(elements[T](b, s.dtype), 0)
	if s.sums[b.cell] += sum; s.withSquares {
		s.squares[b.cell] += squares
	}
}

func (s *sums[T]) across(b *block) {
	if s.withSquares {
		kernel.MomentsEach(s.sums[b.cell:], s.squares[b.cell:], zeroCenters[:], elements[T](b, s.dtype))
	} else {
		kernel.AddEach(s.sums[b.cell:], elements[T](b, s.dtype))
	}
}

func (s *sums[T]) merge(other accumulator, m merge) {
	partial := other.(*sums[T]) // Both come from newAccumulators.
	if addCells(s.sums, partial.sums, m); s.withSquares {
		addCells(s.squares, partial.squares, m)
	}
}

func (s *sums[T]) result(op Op, depth int64) (Values, bool) {
	switch op {
	case Sum:
		return Values{Float64, Bytes(s.sums)}, true
	case Mean:
		return computed(len(s.sums), func(i int) float64 { return s.sums[i] / float64(depth) }), true
	case Norm:
		return computed(len(s.sums), func(i int) float64 { return math.Sqrt(s.squares[i]) }), true
	default:
		return Values{}, false
	}
}

func computed(cells int, value func(cell int) float64) Values {
	values := make([]float64, cells)
	for i := range values {
		values[i] = value(i)
	}
	return Values{Float64, Bytes(values)}
}

// nonFinite serves nan_count and inf_count.
type nonFinite[T kernel.Float] struct {
	dtype DType
	// possible is false for integers.
	possible   bool
	nans, infs []int64
}

func (n *nonFinite[T]) reset(cells int) {
	n.nans, n.infs = Zeros(n.nans, cells), Zeros(n.infs, cells)
}

func (n *nonFinite[T]) count(b *block) (nans, infs uint32) {
	if !n.possible {
		return 0, 0
	}
	return kernel.CountNonFinite(elements[T](b, n.dtype))
}

func (n *nonFinite[T]) along(b *block) {
	nans, infs := n.count(b)
	n.nans[b.cell] += int64(nans)
	n.infs[b.cell] += int64(infs)
}

func (n *nonFinite[T]) across(b *block) {
	if nans, infs := n.count(b); nans+infs == 0 {
		return
	}
	nans, infs := n.nans[b.cell:], n.infs[b.cell:]
	for i, x := range elements[T](b, n.dtype) {
		if kernel.IsNaN(x) {
			nans[i]++
		} else if math.IsInf(float64(x), 0) {
			infs[i]++
		}
	}
}

func (n *nonFinite[T]) merge(other accumulator, m merge) {
	partial := other.(*nonFinite[T]) // Both come from newAccumulators.
	addCells(n.nans, partial.nans, m)
	addCells(n.infs, partial.infs, m)
}

func (n *nonFinite[T]) result(op Op, _ int64) (Values, bool) {
	if op == NaNCount {
		return Values{Int64, Bytes(n.nans)}, true
	}
	return Values{Int64, Bytes(n.infs)}, op == InfCount
}
