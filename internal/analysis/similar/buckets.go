package similar

import (
	"cmp"
	"context"
	"math/bits"
	"slices"
	"unsafe"

	"golang.org/x/sync/errgroup"

	"laltweb/internal/pool"
)

const (
	// filterBytesPerKey lets about one in 32 of the keys that occur once through a counting filter.
	filterBytesPerKey = 8
	// keysAtOnce is how many keys one turn on a processor takes.
	keysAtOnce = 4 << 20

	// A document is compared with this many before it in its bucket, so that the time is linear.
	// A pair that a large bucket hides most likely shares another band too, where the bucket is small.
	smallBucket     = 64
	smallNeighbours = 8
	largeNeighbours = 2
)

// An entry is a document and its key in some band. The entries with one key are a bucket.
type entry struct{ key, document uint64 }

func compareEntries(a, b entry) int {
	if a.key != b.key {
		return cmp.Compare(a.key, b.key)
	}
	return cmp.Compare(a.document, b.document)
}

// A sieve finds the keys that occur more than once in one range of a band's keys.
// There are as many ranges as it takes for its counting filter to fit in memory.
type sieve struct {
	keys          []uint64
	number, total uint64
	// counters has two bits for each slot: one for a first key in it, and one for a second.
	counters []uint64
	// entries are those of the slots with two keys, in order.
	entries []entry
	free    func()
}

// linkBands gives the verifier the candidate pairs of all bands, in an order that does not depend on the memory.
func (r Resources) linkBands(ctx context.Context, bands [][]uint64, memory plan, v *verifier, bandDone func()) error {
	ranges := int((filterBytesPerKey*int64(len(bands[0])) + memory.filter - 1) / memory.filter)
	sieves := make([]sieve, pool.Workers())
	for next, total := 0, len(bands)*ranges; next < total; next += len(sieves) {
		running := sieves[:min(len(sieves), total-next)]
		var group errgroup.Group
		for i := range running {
			s := &running[i]
			s.keys, s.number, s.total = bands[(next+i)/ranges], uint64((next+i)%ranges), uint64(ranges)
			group.Go(func() error { return s.run(ctx, r, memory) })
		}
		err := group.Wait()
		for i := range running {
			s := &running[i]
			if err == nil {
				err = v.addBuckets(ctx, s.entries)
			}
			if s.free(); s.number == s.total-1 {
				bandDone()
			}
		}
		if err != nil {
			return err
		}
	}
	return v.flush(ctx)
}

// run fills in entries, and sets free.
func (s *sieve) run(ctx context.Context, r Resources, memory plan) error {
	s.counters, s.entries, s.free = append(s.counters[:0], make([]uint64, memory.filter/8)...), nil, func() {}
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

// slotOf returns a key's word of the counters and the place of its two bits there, or nil if it is in another range.
func (s *sieve) slotOf(key uint64) (word *uint64, shift uint64) {
	number, within := bits.Mul64(key, s.total)
	if number != s.number {
		return nil, 0
	}
	i, rest := bits.Mul64(within, uint64(len(s.counters)))
	return &s.counters[i], rest >> 59 * 2 & 63
}

// count adds keys to the filter, and returns by how many that raises the keys that share a slot.
func (s *sieve) count(keys []uint64) int64 {
	var repeated uint64
	for _, key := range keys {
		if word, shift := s.slotOf(key); word != nil {
			once, twice := *word>>shift&1, *word>>shift>>1&1
			*word |= (1 | once<<1) << shift
			repeated += 2*once - twice
		}
	}
	return int64(repeated)
}

func (s *sieve) collect(keys []uint64, first int) {
	for i, key := range keys {
		if word, shift := s.slotOf(key); word != nil && *word>>shift&2 != 0 {
			s.entries = append(s.entries, entry{key, uint64(first + i)})
		}
	}
}

// addBuckets queues the candidate pairs among sorted entries, which it may reorder.
func (v *verifier) addBuckets(ctx context.Context, entries []entry) error {
	for len(entries) > 0 {
		n := 1
		for n < len(entries) && entries[n].key == entries[0].key {
			n++
		}
		if n > 1 {
			if err := v.addBucket(ctx, entries[:n]); err != nil {
				return err
			}
		}
		entries = entries[n:]
	}
	return ctx.Err()
}

func (v *verifier) addBucket(ctx context.Context, bucket []entry) error {
	root := v.forest.root(int64(bucket[0].document))
	if !slices.ContainsFunc(bucket[1:], func(e entry) bool { return v.forest.root(int64(e.document)) != root }) {
		return nil
	}
	neighbours := smallNeighbours
	if len(bucket) > smallBucket {
		neighbours = largeNeighbours
	}
	if len(bucket) > neighbours+1 { // Not all pairs will be tried, and similar documents have similar lengths.
		for i := range bucket {
			_, length := v.data.Span(int64(bucket[i].document))
			bucket[i].key = uint64(length)
		}
		slices.SortFunc(bucket, compareEntries)
	}
	for distance := 1; distance <= neighbours; distance++ {
		for i := distance; i < len(bucket); i++ {
			if err := v.add(ctx, pair{int64(bucket[i-distance].document), int64(bucket[i].document)}); err != nil {
				return err
			}
		}
	}
	return nil
}
