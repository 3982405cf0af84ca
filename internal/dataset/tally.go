package dataset

import (
	"encoding/binary"
	"iter"
	"maps"
	"slices"
)

// denseLengths is how many lengths are counted in an array. Longer samples are
// few for their size, so a map keeps up with them.
const denseLengths = 1 << 16

// A tally counts samples by length. The zero value is empty.
type tally struct {
	dense  []int64
	sparse map[int64]int64
}

func (t *tally) add(length, count int64) {
	if length >= denseLengths {
		if t.sparse == nil {
			t.sparse = map[int64]int64{}
		}
		t.sparse[length] += count
		return
	}
	if int(length) >= len(t.dense) {
		// Growing by large steps leaves little garbage, which is much of the cost of a small index.
		grown := make([]int64, min(max(int(length)+1, 4*len(t.dense), 256), denseLengths))
		copy(grown, t.dense)
		t.dense = grown
	}
	t.dense[length] += count
}

func (t *tally) addEach(lengths []int64) {
	dense := t.dense
	for _, length := range lengths {
		if uint64(length) < uint64(len(dense)) {
			dense[length]++
		} else {
			t.add(length, 1)
			dense = t.dense
		}
	}
}

// all yields each length that occurs, shortest first, with its count.
func (t *tally) all() iter.Seq2[int64, int64] {
	return func(yield func(length, count int64) bool) {
		for length, count := range t.dense {
			if count > 0 && !yield(int64(length), count) {
				return
			}
		}
		for _, length := range slices.Sorted(maps.Keys(t.sparse)) {
			if !yield(length, t.sparse[length]) {
				return
			}
		}
	}
}

// pack returns pairs of varints: the step up from the last length, and the count.
func (t *tally) pack() (packed []byte) {
	var last int64
	for length, count := range t.all() {
		packed = binary.AppendUvarint(packed, uint64(length-last))
		packed = binary.AppendUvarint(packed, uint64(count))
		last = length
	}
	return packed
}

func (t *tally) addPacked(packed []byte) {
	var length int64
	for {
		step, n := binary.Uvarint(packed)
		count, m := binary.Uvarint(packed[max(n, 0):])
		if length += int64(step); n <= 0 || m <= 0 || length < 0 {
			return
		}
		t.add(length, int64(count))
		packed = packed[n+m:]
	}
}
