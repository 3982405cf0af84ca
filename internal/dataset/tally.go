package dataset

import (
	"cmp"
	"encoding/binary"
	"iter"
	"maps"
	"slices"
)

// denseLengths is how many lengths are counted in an array. Longer samples are
// few for their size, so a map keeps up with them.
const denseLengths = 1 << 16

// A Tally counts values, such as lengths or ids: small ones in an array and the
// rest in a map. The zero value is empty, and suits lengths.
type Tally struct {
	// DenseLimit, unless 0, is how far Dense may grow.
	DenseLimit int64
	// SparseLimit, unless 0, is how many other values are told apart.
	SparseLimit int

	// Dense has the counts of the values from 0 on. Hot loops may add to it directly.
	Dense []int64
	// Overflowed is set, and the map dropped, once the map outgrows SparseLimit.
	// So the outcome does not depend on the order in which tallies merge.
	Overflowed bool
	sparse     map[int64]int64
}

// Add counts a value count times.
func (t *Tally) Add(value, count int64) {
	limit := cmp.Or(t.DenseLimit, denseLengths)
	switch {
	case uint64(value) < uint64(len(t.Dense)):
		t.Dense[value] += count
	case uint64(value) < uint64(limit):
		// Growing by large steps leaves little garbage, which is much of the cost of a small index.
		t.Reach(int(min(max(value+1, 4*int64(len(t.Dense)), 256), limit)))
		t.Dense[value] += count
	case t.Overflowed:
	case t.sparse == nil:
		t.sparse = map[int64]int64{value: count}
	default:
		t.sparse[value] += count
		if t.SparseLimit > 0 && len(t.sparse) > t.SparseLimit {
			t.Overflow()
		}
	}
}

// AddEach counts each value once.
func (t *Tally) AddEach(values []int64) {
	dense := t.Dense
	for _, value := range values {
		if uint64(value) < uint64(len(dense)) {
			dense[value]++
		} else {
			t.Add(value, 1)
			dense = t.Dense
		}
	}
}

// Reach makes Dense at least size long, which must be within its limit.
func (t *Tally) Reach(size int) {
	if size > len(t.Dense) {
		grown := make([]int64, size)
		copy(grown, t.Dense)
		t.Dense = grown
	}
}

// Overflow gives up on the values outside Dense.
func (t *Tally) Overflow() { t.sparse, t.Overflowed = nil, true }

// Of returns a value's count.
func (t *Tally) Of(value int64) int64 {
	if uint64(value) < uint64(len(t.Dense)) {
		return t.Dense[value]
	}
	return t.sparse[value]
}

// Merge adds the counts of a tally that has the same limits.
func (t *Tally) Merge(other *Tally) {
	t.Reach(len(other.Dense))
	for value, count := range other.Dense {
		t.Dense[value] += count
	}
	if other.Overflowed {
		t.Overflow()
	}
	for value, count := range other.sparse {
		t.Add(value, count)
	}
}

// All yields each value that occurs, with its count: the dense in order, then the others in order.
func (t *Tally) All() iter.Seq2[int64, int64] {
	return func(yield func(value, count int64) bool) {
		for value, count := range t.Dense {
			if count > 0 && !yield(int64(value), count) {
				return
			}
		}
		for _, value := range slices.Sorted(maps.Keys(t.sparse)) {
			if !yield(value, t.sparse[value]) {
				return
			}
		}
	}
}

// Pack returns the counts as pairs of varints: the step from the last value, and
// the count. It leaves out Overflowed.
func (t *Tally) Pack() (packed []byte) {
	var last int64
	for value, count := range t.All() {
		packed = binary.AppendUvarint(packed, uint64(value-last))
		packed = binary.AppendUvarint(packed, uint64(count))
		last = value
	}
	return packed
}

// AddPacked adds counts that [Tally.Pack] returned.
func (t *Tally) AddPacked(packed []byte) {
	var value int64
	for {
		// Most steps and counts take one byte each.
		for dense := t.Dense; len(packed) >= 2 && packed[0]|packed[1] < 0x80 && uint64(value+int64(packed[0])) < uint64(len(dense)); packed = packed[2:] {
			value += int64(packed[0])
			dense[value] += int64(packed[1])
		}
		step, n := binary.Uvarint(packed)
		count, m := binary.Uvarint(packed[max(n, 0):])
		if n <= 0 || m <= 0 {
			return
		}
		value, packed = value+int64(step), packed[n+m:]
		t.Add(value, int64(count))
	}
}
