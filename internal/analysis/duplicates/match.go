package duplicates

import (
	"context"
	"slices"
	"sync"

	"laltweb/internal/analysis"
	"laltweb/internal/dataset"
	"laltweb/internal/pool"
	"laltweb/internal/scan"
)

const (
	// maxListed is how many of a group's samples are named.
	maxListed = 100

	// A bucket of bucketEntries is matched inside the processor's cache.
	bucketEntries = 16 << 10
	maxBuckets    = 1024
	stageEntries  = 32
	// entryBytes allows for the buckets' spare room, and for the garbage collector, which lets the heap double.
	entryBytes = 2 * 27
	// maxPasses keeps a tiny budget from taking forever.
	maxPasses = 64
)

// An entry is a sample's hash and number.
type entry struct {
	hash
	sample int64
}

// A match finds the sets of equal samples. It takes the hashes in as many passes
// as it needs to fit the budget. A pass deals its share of them into buckets,
// and then matches each bucket on its own.
type match struct {
	source
	// The samples of other, which may be empty, are numbered after those of own.
	own, other *dataset.Dataset
	// found is called, by any worker, with each set of two or more equal samples.
	found func(worker int, equal set)
	// onOmit, unless nil, is called with each sample of own that is omitted from its set.
	onOmit func(sample int64)

	buckets []bucket
	// filter, unless nil, has every hash that can be in a set, and few others.
	filter bloom
}

type bucket struct {
	mu      sync.Mutex
	entries []entry
	omitted map[hash]int64
}

// A set is samples with one hash.
type set struct {
	hash
	// samples are in order. A large set omits some, though never the first maxListed of either dataset.
	samples []int64
	// omitted counts those of the match's own dataset that samples lacks.
	omitted int64
}

// A dealer is one worker that deals entries into the buckets.
type dealer struct {
	// stages hold a few entries for each bucket, so that its lock is seldom taken.
	stages  [][stageEntries]entry
	staged  []int
	sifted  []int32
	grouper grouper
}

func (m *match) run(ctx context.Context) error {
	entries, err := m.chooseFilter(ctx)
	if err != nil {
		return err
	}
	passes := min(entries*entryBytes/m.Memory.Limit()+1, maxPasses)
	m.progress.Expect(passes * (m.own.Len() + m.other.Len()))
	release, err := m.Memory.Reserve(ctx, entries*entryBytes/passes+m.filter.size())
	if err != nil {
		return err
	}
	defer release()

	m.buckets = make([]bucket, min(entries/passes/bucketEntries+1, maxBuckets))
	share := entries / passes / int64(len(m.buckets))
	for i := range m.buckets {
		m.buckets[i].entries = make([]entry, 0, share+share/16+stageEntries)
	}
	for pass := 0; pass < int(passes) && err == nil; pass++ {
		err = m.pass(ctx, pass, int(passes))
	}
	return err
}

// parts returns those of both datasets, with the match's numbers for their samples.
func (m *match) parts() []scan.Part {
	parts := scan.Parts(m.own)
	for _, part := range scan.Parts(m.other) {
		part.Base += m.own.Len()
		parts = append(parts, part)
	}
	return parts
}

func (m *match) pass(ctx context.Context, pass, passes int) error {
	var mu sync.Mutex
	var dealers []*dealer
	err := m.walk(ctx, m.parts(), func() func(hashes, int64) {
		w := &dealer{stages: make([][stageEntries]entry, len(m.buckets)), staged: make([]int, len(m.buckets))}
		mu.Lock()
		defer mu.Unlock()
		dealers = append(dealers, w)
		return func(h hashes, first int64) { m.deal(w, h, first, pass, passes) }
	})
	if err != nil {
		return err
	}
	groupers := make([]grouper, pool.Workers())
	return pool.Parallel(ctx, len(m.buckets), func(worker, i int) error {
		b, g := &m.buckets[i], &groupers[worker]
		for _, w := range dealers {
			m.add(b, w.stages[i][:w.staged[i]], g)
		}
		g.group(b.entries, 2, func(e entry, samples []int64) { m.found(worker, set{e.hash, samples, b.omitted[e.hash]}) })
		b.entries, b.omitted = b.entries[:0], nil
		return nil
	})
}

func (m *match) deal(w *dealer, all hashes, first int64, pass, passes int) {
	w.sifted = m.filter.sift(w.sifted, all)
	for _, k := range w.sifted {
		h := all.at(int(k))
		if analysis.Scale(h.hi, passes) != pass {
			continue
		}
		i := analysis.Scale(uint64(h.lo)<<32, len(m.buckets))
		w.stages[i][w.staged[i]] = entry{h, first + int64(k)}
		if w.staged[i]++; w.staged[i] == stageEntries {
			m.add(&m.buckets[i], w.stages[i][:], &w.grouper)
			w.staged[i] = 0
		}
	}
}

func (m *match) add(b *bucket, entries []entry, g *grouper) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.entries)+len(entries) > cap(b.entries) {
		m.thin(b, g)
	}
	b.entries = append(b.entries, entries...)
}

// thin makes room in a full bucket. Hashes spread evenly unless many samples are
// equal, and of such a set it is enough to keep the first samples and count the rest.
func (m *match) thin(b *bucket, g *grouper) {
	if b.omitted == nil {
		b.omitted = map[hash]int64{}
	}
	kept := make([]entry, 0, cap(b.entries))
	g.group(b.entries, 1, func(e entry, samples []int64) {
		split, _ := slices.BinarySearch(samples, m.own.Len())
		for i, sample := range samples {
			switch {
			case i < min(split, maxListed), split <= i && i < split+maxListed:
				kept = append(kept, entry{e.hash, sample})
			case i < split && m.onOmit != nil:
				m.onOmit(sample)
			}
		}
		if split > maxListed {
			b.omitted[e.hash] += int64(split - maxListed)
		}
	})
	b.entries = slices.Grow(kept, len(kept)/4) // The room is enough to pay for the next thinning.
}
