package analysis

import (
	"encoding/binary"
	"iter"
	"maps"
	"slices"
)

const (
	// denseIDs is how many ids are counted in arrays. It is several times the largest vocabulary in use.
	denseIDs = 1 << 20
	// maxWildIDs is how many other ids are told apart. Bytes that are not tokens hold billions.
	maxWildIDs = 1 << 20
)

// A tally counts ids. The zero value is empty.
type tally struct {
	dense []int64
	wild  map[int64]int64
	// overflowed is set, and wild dropped, once it outgrows maxWildIDs. So the
	// outcome does not depend on the order in which tallies merge.
	overflowed bool
}

func isDense(id int64) bool { return uint64(id) < denseIDs }

func (t *tally) add(id, count int64) {
	switch {
	case isDense(id):
		t.reach(int(id) + 1)
		t.dense[id] += count
	case t.overflowed:
	case t.wild == nil:
		t.wild = map[int64]int64{id: count}
	default:
		t.wild[id] += count
		if len(t.wild) > maxWildIDs {
			t.overflow()
		}
	}
}

func (t *tally) reach(size int) {
	if size > len(t.dense) {
		t.dense = append(t.dense, make([]int64, size-len(t.dense))...)
	}
}

func (t *tally) overflow() { t.wild, t.overflowed = nil, true }

func (t *tally) of(id int64) int64 {
	if uint64(id) < uint64(len(t.dense)) {
		return t.dense[id]
	}
	return t.wild[id]
}

func (t *tally) merge(other *tally) {
	t.reach(len(other.dense))
	for id, count := range other.dense {
		t.dense[id] += count
	}
	if other.overflowed {
		t.overflow()
	}
	for id, count := range other.wild {
		t.add(id, count)
	}
}

// all yields each id that occurs, with its count: the dense in order, then the wild.
func (t *tally) all() iter.Seq2[int64, int64] {
	return func(yield func(id, count int64) bool) {
		for id, count := range t.dense {
			if count > 0 && !yield(int64(id), count) {
				return
			}
		}
		for _, id := range slices.Sorted(maps.Keys(t.wild)) {
			if !yield(id, t.wild[id]) {
				return
			}
		}
	}
}

// A packedTally is how counts are stored.
type packedTally struct {
	// Pairs has two varints for each id that occurs: the step from the last, and the count.
	Pairs      []byte
	Overflowed bool
}

func (t *tally) pack() packedTally {
	var pairs []byte
	var last int64
	for id, count := range t.all() {
		pairs = binary.AppendUvarint(binary.AppendUvarint(pairs, uint64(id-last)), uint64(count))
		last = id
	}
	return packedTally{pairs, t.overflowed}
}

func (t *tally) addPacked(packed packedTally) {
	if packed.Overflowed {
		t.overflow()
	}
	var id int64
	for pairs := packed.Pairs; ; {
		step, n := binary.Uvarint(pairs)
		count, m := binary.Uvarint(pairs[max(n, 0):])
		if n <= 0 || m <= 0 {
			return
		}
		id, pairs = id+int64(step), pairs[n+m:]
		t.add(id, int64(count))
	}
}
