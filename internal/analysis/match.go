package analysis

import (
	"context"
	"math/bits"
	"slices"
	"sync"

	"laltweb/internal/dataset"
	"laltweb/internal/pool"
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
	// sieveBits is the size of a sieve, for each sample in it. One other hash in as many gets through.
	sieveBits = 32
	// maxPasses keeps a tiny budget from taking forever.
	maxPasses = 64
)

// An entry is a sample's hash and number.
type entry struct {
	hi, lo uint64
	sample int64
}

// A match finds the sets of equal samples. It takes the hashes in as many passes
// as it needs to fit the budget. A pass deals its share of them into buckets,
// and then matches each bucket on its own.
type match struct {
	*Analyzer
	progress *dataset.Progress
	// The samples of other, which may be empty, are numbered after those of own.
	own, other *dataset.Dataset
	// frame is the hasher's.
	frame []int32
	// found is called, by any worker, with each set of two or more samples in
	// order. A large set may lack some, though never the first maxListed of either
	// dataset. Omitted counts those of own that it lacks.
	found func(worker int, samples []int64, omitted int64)
	// onOmit, unless nil, is called with each of those.
	onOmit func(sample int64)

	matchers []matcher
	buckets  []bucket
	// sieve, unless nil, has a bit set for each hash of the smaller dataset. It
	// spares the buckets most of a training set that is matched with a validation set.
	sieve     *dataset.Selection
	sieveSize int
}

type bucket struct {
	mu      sync.Mutex
	entries []entry
	omitted map[[2]uint64]int64
}

// A matcher is one worker of a match.
type matcher struct {
	hasher  hasher
	scanner dataset.Scanner
	// stages hold a few entries for each bucket, so that its lock is seldom taken.
	stages  [][stageEntries]entry
	staged  []int
	grouper grouper
}

// eachHashes hands visit the hashes of each part of d, and the number of its first sample.
func (m *match) eachHashes(ctx context.Context, d *dataset.Dataset, visit func(w *matcher, hashes []uint64, first int64)) error {
	parts := allParts(d)
	return pool.Parallel(ctx, len(parts), func(worker, i int) error {
		w, part := &m.matchers[worker], parts[i]
		w.hasher.frame = m.frame
		hashes, err := m.hashesOf(ctx, part.Part, &w.hasher, &w.scanner)
		visit(w, hashes, d.FirstSample(part.shard)+part.First)
		m.progress.Advance(int64(len(hashes) / 2))
		return err
	})
}

func (m *match) run(ctx context.Context) error {
	small, large := m.own, m.other
	if small.Len() > large.Len() {
		small, large = large, small
	}
	samples := small.Len() + large.Len()
	entries := samples
	if 0 < small.Len() && small.Len() < min(large.Len()/4, m.memory/sieveBits) {
		m.sieveSize = sieveBits * int(small.Len())
		entries = min(samples, (1+maxListed)*small.Len()+large.Len()/sieveBits)
	}
	passes := min(entries*entryBytes/m.memory+1, maxPasses)
	m.progress.Expect(passes*samples + int64(m.sieveSize/sieveBits))
	need := min(entries*entryBytes/passes, m.memory)
	if err := m.spare.Acquire(ctx, need); err != nil {
		return err
	}
	defer m.spare.Release(need)

	m.matchers, m.buckets = make([]matcher, pool.Workers()), make([]bucket, min(entries/passes/bucketEntries+1, maxBuckets))
	share := entries / passes / int64(len(m.buckets))
	for i := range m.buckets {
		m.buckets[i].entries = make([]entry, 0, share+share/16+stageEntries)
	}
	err := m.fillSieve(ctx, small)
	for pass := 0; pass < int(passes) && err == nil; pass++ {
		err = m.pass(ctx, pass, int(passes))
	}
	return err
}

func (m *match) fillSieve(ctx context.Context, d *dataset.Dataset) error {
	if m.sieveSize == 0 {
		return nil
	}
	m.sieve = dataset.NewSelection(int64(m.sieveSize))
	return m.eachHashes(ctx, d, func(_ *matcher, hashes []uint64, _ int64) {
		for k := 0; k < len(hashes); k += 2 {
			m.sieve.Add(int64(scale(hashes[k], m.sieveSize)))
		}
	})
}

func (m *match) pass(ctx context.Context, pass, passes int) error {
	for i, d := range []*dataset.Dataset{m.own, m.other} {
		before := int64(i) * m.own.Len()
		if err := m.eachHashes(ctx, d, func(w *matcher, hashes []uint64, first int64) { m.deal(w, hashes, before+first, pass, passes) }); err != nil {
			return err
		}
	}
	return pool.Parallel(ctx, len(m.buckets), func(worker, i int) error {
		m.report(worker, i)
		return nil
	})
}

// scale maps a word of a hash evenly onto the numbers below n.
func scale(word uint64, n int) int {
	scaled, _ := bits.Mul64(word, uint64(n))
	return int(scaled)
}

func (m *match) deal(w *matcher, hashes []uint64, first int64, pass, passes int) {
	if w.stages == nil {
		w.stages, w.staged = make([][stageEntries]entry, len(m.buckets)), make([]int, len(m.buckets))
	}
	for k := 0; k+1 < len(hashes); k += 2 {
		if scale(hashes[k], passes) != pass || m.sieve != nil && !m.sieve.Has(int64(scale(hashes[k], m.sieveSize))) {
			continue
		}
		i := scale(hashes[k+1], len(m.buckets))
		w.stages[i][w.staged[i]] = entry{hashes[k], hashes[k+1], first + int64(k/2)}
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
// equal, and of those it is enough to keep the first and count the rest.
func (m *match) thin(b *bucket, g *grouper) {
	if b.omitted == nil {
		b.omitted = map[[2]uint64]int64{}
	}
	kept := make([]entry, 0, cap(b.entries))
	g.group(b.entries, 1, func(e entry, samples []int64) {
		split, _ := slices.BinarySearch(samples, m.own.Len())
		for i, sample := range samples {
			switch {
			case i < min(split, maxListed), split <= i && i < split+maxListed:
				kept = append(kept, entry{e.hi, e.lo, sample})
			case i < split && m.onOmit != nil:
				m.onOmit(sample)
			}
		}
		if split > maxListed {
			b.omitted[[2]uint64{e.hi, e.lo}] += int64(split - maxListed)
		}
	})
	b.entries = slices.Grow(kept, len(kept)/4) // The room is enough to pay for the next thinning.
}

// report hands found the sets in bucket i, and empties it.
func (m *match) report(worker, i int) {
	b, g := &m.buckets[i], &m.matchers[worker].grouper
	for k := range m.matchers {
		if w := &m.matchers[k]; w.stages != nil {
			m.add(b, w.stages[i][:w.staged[i]], g)
			w.staged[i] = 0
		}
	}
	g.group(b.entries, 2, func(e entry, samples []int64) { m.found(worker, samples, b.omitted[[2]uint64{e.hi, e.lo}]) })
	b.entries, b.omitted = b.entries[:0], nil
}
