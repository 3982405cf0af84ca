package duplicates

import (
	"context"
	"slices"
	"sync"

	"laltweb/internal/dataset"
	"laltweb/internal/scan"
)

// hashesOf returns the hashes of some samples of d, which are in order.
func (s source) hashesOf(ctx context.Context, d *dataset.Dataset, samples []int64) ([]hash, error) {
	from := func(sample int64) int {
		i, _ := slices.BinarySearch(samples, sample)
		return i
	}
	parts := slices.DeleteFunc(scan.Parts(d), func(p scan.Part) bool { return from(p.Base+p.First) == from(p.Base+p.End) })
	found := make([]hash, len(samples))
	return found, s.walk(ctx, parts, func() func(hashes, int64) {
		return func(h hashes, first int64) {
			for i := from(first); i < from(first+int64(h.len())); i++ {
				found[i] = h.at(int(samples[i] - first))
			}
		}
	})
}

// eachWith calls visit, from any worker, with each sample of d that has one of the wanted hashes.
func (s source) eachWith(ctx context.Context, d *dataset.Dataset, wanted []hash, visit func(sample int64, h hash)) error {
	if len(wanted) == 0 {
		return nil
	}
	// A Bloom filter spares most samples the look-up in the map.
	filter, exact := newBloom(int64(len(wanted))), map[hash]bool{}
	for _, h := range wanted {
		exact[h] = true
		filter.add(fingerprintOf(h.hi))
	}
	return s.each(ctx, d, func(all hashes, first int64) {
		for i := range all.len() {
			if h := all.at(i); filter.has(fingerprintOf(h.hi)) && exact[h] {
				visit(first+int64(i), h)
			}
		}
	})
}

// firstMatches returns, for each of some samples of own, the first of other that
// equals it. The samples are in order, and each has a match. It reads hashes
// only if some are not among the pairs that are known.
func (s source) firstMatches(ctx context.Context, own *dataset.Dataset, samples []int64, other *dataset.Dataset, known firstPairs) ([]int64, error) {
	matches := make([]int64, 0, len(samples))
	for _, pair := range known {
		if len(matches) < len(samples) && pair.Sample == samples[len(matches)] {
			matches = append(matches, pair.Other)
		}
	}
	wanted, err := s.hashesOf(ctx, own, samples[len(matches):])
	if err != nil {
		return nil, err
	}
	var mu sync.Mutex
	firsts := map[hash]int64{}
	err = s.eachWith(ctx, other, wanted, func(sample int64, h hash) {
		mu.Lock()
		defer mu.Unlock()
		if first, seen := firsts[h]; !seen || sample < first {
			firsts[h] = sample
		}
	})
	for _, h := range wanted {
		matches = append(matches, firsts[h])
	}
	return matches, err
}
