package similar

import (
	"cmp"
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"laltweb/internal/pool"
)

const (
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

// linkBands gives the verifier the candidate pairs of all bands, in an order that does not depend on the memory.
func (r Resources) linkBands(ctx context.Context, bands [][]uint64, memory plan, v *verifier, bandDone func()) error {
	n := int64(len(bands[0]))
	ranges := int((filterBytesPerKey*n + memory.filter - 1) / memory.filter)
	if ranges <= 1 {
		whole := make([]keyRange, len(bands))
		for i, band := range bands {
			whole[i] = keyRange{keys: band, of: 1}
		}
		return r.linkRanges(ctx, whole, memory, v, bandDone)
	}
	room, err := r.newArray(2*n, 0)
	if err != nil {
		return err
	}
	defer room.free()
	for _, band := range bands {
		parts, err := partition(ctx, band, ranges, room.words)
		if err != nil {
			return err
		}
		if err := r.linkRanges(ctx, parts, memory, v, func() {}); err != nil {
			return err
		}
		bandDone()
	}
	return nil
}

// linkRanges sifts the ranges side by side, and queues their candidate pairs in order.
func (r Resources) linkRanges(ctx context.Context, ranges []keyRange, memory plan, v *verifier, rangeDone func()) error {
	sieves := make([]sieve, pool.Workers())
	for turn := range slices.Chunk(ranges, len(sieves)) {
		var group errgroup.Group
		for i := range turn {
			sieves[i].keyRange = turn[i]
			group.Go(func() error { return sieves[i].run(ctx, r, memory) })
		}
		err := group.Wait()
		for _, s := range sieves[:len(turn)] {
			if err == nil {
				err = v.addBuckets(ctx, s.entries)
			}
			s.free()
			rangeDone()
		}
		if err != nil {
			return err
		}
	}
	return nil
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
