package tensor

import "laltweb/internal/tensor/kernel"

// An accumulator keeps, for each cell, what a family of folds needs.
type accumulator interface {
	// reset makes room for cells that have had no element.
	reset(cells int)
	// along folds all of a block into its cell.
	along(b *block)
	// across folds each element of a block into the next cell.
	across(b *block)
	// merge folds in cells of another accumulator of the same kind.
	merge(other accumulator, m merge)
	// result finishes op, if it is of this family, once each cell has had depth elements.
	result(op Op, depth int64) (values Values, ok bool)
}

// A merge folds count consecutive cells, which have had added elements each,
// into cells a stride apart, which have had seen.
type merge struct {
	from, to, count, stride int64
	seen, added             int64
}

func (m merge) cells(yield func(from, to int64) bool) {
	for i := int64(0); i < m.count && yield(m.from+i, m.to+i*m.stride); i++ { //nolint:revive // The condition does the work.
	}
}

func addCells[T Number](total, partial []T, m merge) {
	for from, to := range m.cells {
		total[to] += partial[from]
	}
}

// newAccumulators returns the families that ops need.
func newAccumulators(t DType, ops []Op) []accumulator {
	var all []accumulator
	if anyOf(ops, Min, Max, ArgMin, ArgMax) {
		all = append(all, newExtremes(t, ops))
	}
	if t.Size() <= 2 || t == Float32 {
		return appendSums[float32](all, Float32, t, ops)
	}
	return appendSums[float64](all, Float64, t, ops)
}

// appendSums adds the families that read elements as F, whose DType is float.
func appendSums[F kernel.Float](all []accumulator, float, stored DType, ops []Op) []accumulator {
	if anyOf(ops, Sum, Mean, Norm) {
		all = append(all, &sums[F]{dtype: float, withSquares: anyOf(ops, Norm)})
	}
	if anyOf(ops, Var, Std) {
		all = append(all, &variances[F]{dtype: float})
	}
	if anyOf(ops, NaNCount, InfCount) {
		all = append(all, &nonFinite[F]{dtype: float, possible: stored >= Float16})
	}
	return all
}

// blockLength keeps a block in the first-level cache while each family reads it.
const blockLength = 4096

// A block is a short run of elements, contiguous and little-endian.
type block struct {
	dtype DType
	data  []byte
	// cell is the first element's, which has had seen elements before.
	cell, seen int64
	// position is the first element's, and step leads to the next one's.
	position, step int64

	gathered []byte
	// converted is empty until a family needs another type. All then need the same.
	converted []byte
}

// fill takes n elements of t from data, a stride apart.
func (b *block) fill(t *Tensor, data []byte, first, stride, n int64) {
	size := t.DType.Size()
	b.dtype, b.converted = t.DType, b.converted[:0]
	if stride == 1 && !t.BigEndian {
		b.data = data[first*int64(size):][:n*int64(size)]
		return
	}
	b.gathered = Resize(b.gathered, int(n)*size)
	copyRegion(b.gathered, data, size, region{place{src: first}, []dim{{n, place{src: stride, dst: 1}}}})
	b.data = b.gathered
	if t.BigEndian {
		swapBytes(b.data, size)
	}
}

// elements returns a block as T, whose DType is t.
func elements[T Number](b *block, t DType) []T {
	if b.dtype == t {
		return Cast[T](b.data)
	}
	if len(b.converted) == 0 {
		b.converted = Resize(b.converted, len(b.data)/b.dtype.Size()*t.Size())
		Convert(Cast[T](b.converted), b.dtype, b.data)
	}
	return Cast[T](b.converted)
}
