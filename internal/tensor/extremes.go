package tensor

import (
	"slices"

	"laltweb/internal/tensor/kernel"
)

// extremes serves min, max, argmin and argmax. As in numpy, NaN beats every
// number, and of equal elements the one at the lowest position wins.
type extremes[T Number] struct {
	dtype  DType
	lo, hi bound[T]
}

// A bound is each cell's least or greatest element so far.
type bound[T Number] struct {
	upper  bool
	values []T
	// located is set when positions are wanted.
	located   bool
	positions []int64
}

// newExtremes compares elements as they are stored, but 16-bit floats as float32.
func newExtremes(t DType, ops []Op) accumulator {
	switch t {
	case Bool, Uint8:
		return extremesOf[uint8](t, ops)
	case Int8:
		return extremesOf[int8](t, ops)
	case Uint16:
		return extremesOf[uint16](t, ops)
	case Int16:
		return extremesOf[int16](t, ops)
	case Uint32:
		return extremesOf[uint32](t, ops)
	case Int32:
		return extremesOf[int32](t, ops)
	case Uint64:
		return extremesOf[uint64](t, ops)
	case Int64:
		return extremesOf[int64](t, ops)
	case Float64:
		return extremesOf[float64](t, ops)
	default:
		return extremesOf[float32](Float32, ops)
	}
}

func extremesOf[T Number](t DType, ops []Op) *extremes[T] {
	return &extremes[T]{dtype: t, lo: bound[T]{located: anyOf(ops, ArgMin)}, hi: bound[T]{located: anyOf(ops, ArgMax), upper: true}}
}

func (e *extremes[T]) reset(cells int) {
	for _, b := range []*bound[T]{&e.lo, &e.hi} {
		if b.values = Resize(b.values, cells); b.located {
			b.positions = Resize(b.positions, cells)
		}
	}
}

func (e *extremes[T]) along(b *block) {
	values := elements[T](b, e.dtype)
	lo, hi := kernel.MinMax(values)
	e.lo.along(b, values, lo)
	e.hi.along(b, values, hi)
}

// along searches the block for its extreme only if that may win.
func (d *bound[T]) along(b *block, values []T, extreme T) {
	first, position := b.seen == 0, min(b.position, b.position+int64(len(values)-1)*b.step)
	if !first && !d.loses(b.cell, extreme, position) {
		return
	}
	if d.located {
		position = b.position + int64(lowestIndex(values, extreme, b.step))*b.step
	}
	d.offer(b.cell, extreme, position, first)
}

// lowestIndex finds the copy of value that has the lowest position.
func lowestIndex[T Number](values []T, value T, step int64) int {
	if step >= 0 {
		return kernel.Index(values, value)
	}
	for i, x := range slices.Backward(values) {
		if kernel.Same(x, value) {
			return i
		}
	}
	return 0
}

// loses reports whether a cell's element gives way to x at position.
func (d *bound[T]) loses(cell int64, x T, position int64) bool {
	held := d.values[cell]
	switch {
	case kernel.Same(x, held):
		return d.located && position < d.positions[cell]
	case d.upper:
		return x > held || kernel.IsNaN(x)
	}
	return x < held || kernel.IsNaN(x)
}

func (d *bound[T]) offer(cell int64, x T, position int64, first bool) {
	if first || d.loses(cell, x, position) {
		if d.values[cell] = x; d.located {
			d.positions[cell] = position
		}
	}
}

func (e *extremes[T]) across(b *block) {
	values := elements[T](b, e.dtype)
	e.lo.across(b, values)
	e.hi.across(b, values)
	if !e.lo.located || !e.hi.located {
		kernel.MinMaxEach(e.lo.values[b.cell:], e.hi.values[b.cell:], values)
	}
}

// across starts cells off and tracks positions. A kernel does the rest.
func (d *bound[T]) across(b *block, values []T) {
	held := d.values[b.cell:][:len(values)]
	if b.seen == 0 {
		copy(held, values)
	}
	if !d.located {
		return
	}
	for i, x := range values {
		if d.upper && x < held[i] || !d.upper && x > held[i] {
			continue
		}
		d.offer(b.cell+int64(i), x, b.position, b.seen == 0)
	}
}

func (e *extremes[T]) merge(other accumulator, m merge) {
	partial := other.(*extremes[T]) // Both come from newAccumulators.
	e.lo.merge(&partial.lo, m)
	e.hi.merge(&partial.hi, m)
}

func (d *bound[T]) merge(partial *bound[T], m merge) {
	for from, to := range m.cells {
		var position int64
		if d.located {
			position = partial.positions[from]
		}
		d.offer(to, partial.values[from], position, m.seen == 0)
	}
}

func (e *extremes[T]) result(op Op, _ int64) (Values, bool) {
	values, ok := map[Op]Values{
		Min: {e.dtype, Bytes(e.lo.values)}, ArgMin: {Int64, Bytes(e.lo.positions)},
		Max: {e.dtype, Bytes(e.hi.values)}, ArgMax: {Int64, Bytes(e.hi.positions)},
	}[op]
	return values, ok
}
