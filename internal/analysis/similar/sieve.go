package similar

import (
	"context"
	"math/bits"
	"slices"
	"unsafe"

	"laltweb/internal/analysis"
	"laltweb/internal/pool"
	"laltweb/internal/tensor"
)

const (
	// filterBytesPerKey lets about one in 32 of the keys that occur once through a counting filter.
	filterBytesPerKey = 8
	// keysAtOnce is how many keys one turn on a processor takes.
	keysAtOnce = 4 << 20
)

// A keyRange is those of a band's keys that lie in one of some equal ranges of all values.
// There are as many ranges as it takes for a counting filter of each to fit in memory.
type keyRange struct {
	keys []uint64
	// documents runs parallel to keys. It is nil for a whole band, where a key's place is its document.
	documents []uint64
	// of is the number of ranges.
	of uint64
}

// partition sorts a band into ranges, in room of twice its size. It is a counting sort, so the time does not grow with their number.
func partition(ctx context.Context, band []uint64, ranges int, room []uint64) ([]keyRange, error) {
	chunks := slices.Collect(slices.Chunk(band, keysAtOnce))
	// places has each chunk's count of keys in each range, and then where the next of them goes.
	places := make([][]int, len(chunks))
	err := pool.Parallel(ctx, len(chunks), func(_, chunk int) error {
		counts := make([]int, ranges)
		for _, key := range chunks[chunk] {
			counts[analysis.Scale(key, ranges)]++
		}
		places[chunk] = counts
		return nil
	})
	if err != nil {
		return nil, err
	}
	keys, documents := room[:len(band)], room[len(band):]
	parts, end := make([]keyRange, ranges), 0
	for i := range parts {
		start := end
		for _, place := range places {
			place[i], end = end, end+place[i]
		}
		parts[i] = keyRange{keys[start:end], documents[start:end], uint64(ranges)}
	}
	return parts, pool.Parallel(ctx, len(chunks), func(_, chunk int) error {
		for i, key := range chunks[chunk] {
			place := &places[chunk][analysis.Scale(key, ranges)]
			keys[*place], documents[*place] = key, uint64(chunk*keysAtOnce+i)
			*place++
		}
		return nil
	})
}

// A sieve finds the keys that occur more than once in a range.
type sieve struct {
	keyRange
	// counters has two bits for each slot: one for a first key in it, and one for a second.
	counters []uint64
	// entries are those of the slots with two keys, in order.
	entries []entry
	free    func()
}

// run fills in entries, and sets free.
func (s *sieve) run(ctx context.Context, r Resources, memory plan) error {
	s.counters, s.entries, s.free = tensor.Zeros(s.counters, int(memory.filter/8)), nil, func() {}
	var repeated int64
	err := s.inTurns(ctx, func(keys []uint64, _ int) { repeated += s.count(keys) })
	if err != nil || repeated == 0 {
		return err
	}
	list, err := r.newArray(2*repeated, memory.collisions)
	if err != nil {
		return err
	}
	s.entries, s.free = unsafe.Slice((*entry)(unsafe.Pointer(&list.words[0])), repeated)[:0], list.free
	if err := s.inTurns(ctx, s.collect); err != nil {
		return err
	}
	return pool.Run(ctx, func() error {
		slices.SortFunc(s.entries, compareEntries)
		return nil
	})
}

func (s *sieve) inTurns(ctx context.Context, visit func(keys []uint64, first int)) (err error) {
	for first := 0; first < len(s.keys) && err == nil; first += keysAtOnce {
		err = pool.Run(ctx, func() error {
			visit(s.keys[first:min(first+keysAtOnce, len(s.keys))], first)
			return nil
		})
	}
	return err
}

// slotOf returns a key's word of the counters, and the place of its two bits there.
func (s *sieve) slotOf(key uint64) (word *uint64, shift uint64) {
	i, rest := bits.Mul64(key*s.of, uint64(len(s.counters)))
	return &s.counters[i], rest >> 59 * 2 & 63
}

// count adds keys to the filter, and returns by how many that raises the keys that share a slot.
func (s *sieve) count(keys []uint64) int64 {
	var repeated uint64
	for _, key := range keys {
		word, shift := s.slotOf(key)
		once, twice := *word>>shift&1, *word>>shift>>1&1
		*word |= (1 | once<<1) << shift
		repeated += 2*once - twice
	}
	return int64(repeated)
}

func (s *sieve) collect(keys []uint64, first int) {
	for i, key := range keys {
		if word, shift := s.slotOf(key); *word>>shift&2 != 0 {
			document := uint64(first + i)
			if s.documents != nil {
				document = s.documents[document]
			}
			s.entries = append(s.entries, entry{key, document})
		}
	}
}
