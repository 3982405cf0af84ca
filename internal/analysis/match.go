package analysis

import (
	"context"
	"math/bits"
	"slices"
	"sync"

	"laltweb/internal/dataset"
)

const (
	// MaxListed is how many of a group's samples are named.
	MaxListed = 100

	// A bucket of bucketEntries is matched inside the processor's cache.
	bucketEntries = 16 << 10
	maxBuckets    = 1024
	stageEntries  = 32
	// entryBytes allows for the buckets' spare room.
	entryBytes = 27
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
	// The samples of other, which may be nil, are numbered after those of own.
	own, other *dataset.Dataset
	// frame is the hasher's.
	frame []int32
	// found is called, by any worker, with each set of two or more samples in
	// order. A large set may lack some, though never the first MaxListed of either
	// dataset. Omitted counts those of own that it lacks.
	found func(worker int, samples []int64, omitted int64)
	// onOmit, unless nil, is called with each of those.
	onOmit func(sample int64)

	buckets []bucket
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

type numberedPart struct {
	dataset.Part
	first int64 // the number of the part's first sample
}

func (m *match) parts() (parts []numberedPart, samples int64) {
	for _, d := range []*dataset.Dataset{m.own, m.other} {
		if d == nil {
			continue
		}
		for _, part := range allParts(d) {
			parts = append(parts, numberedPart{part.Part, samples})
			samples += part.End - part.First
		}
	}
	return parts, samples
}

func (a *Analyzer) run(ctx context.Context, m *match, progress *dataset.Progress) error {
	parts, samples := m.parts()
	passes := min(samples*entryBytes/a.memory+1, maxPasses)
	progress.Expect(passes * samples)
	need := min(samples*entryBytes/passes, a.memory)
	if err := a.spare.Acquire(ctx, need); err != nil {
		return err
	}
	defer a.spare.Release(need)

	m.buckets = make([]bucket, min(samples/passes/bucketEntries+1, maxBuckets))
	share := samples / passes / int64(len(m.buckets))
	matchers := make([]matcher, dataset.Workers())
	for i := range m.buckets {
		m.buckets[i].entries = make([]entry, 0, share+share/16+stageEntries)
	}
	for pass := range passes {
		err := dataset.Parallel(ctx, len(parts), func(worker, i int) error {
			w := &matchers[worker]
			w.hasher.frame = m.frame
			hashes, err := a.hashesOf(ctx, parts[i].Part, &w.hasher, &w.scanner)
			m.deal(w, hashes, parts[i].first, int(pass), int(passes))
			progress.Advance(int64(len(hashes) / 2))
			return err
		})
		if err != nil {
			return err
		}
		err = dataset.Parallel(ctx, len(m.buckets), func(worker, i int) error {
			m.settle(&m.buckets[i], matchers, worker, i)
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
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
		if scale(hashes[k], passes) != pass {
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
			case i < min(split, MaxListed), split <= i && i < split+MaxListed:
				kept = append(kept, entry{e.hi, e.lo, sample})
			case i < split && m.onOmit != nil:
				m.onOmit(sample)
			}
		}
		if split > MaxListed {
			b.omitted[[2]uint64{e.hi, e.lo}] += int64(split - MaxListed)
		}
	})
	b.entries = slices.Grow(kept, len(kept)/4) // The room is enough to pay for the next thinning.
}

// settle reports the sets in bucket i, and empties it.
func (m *match) settle(b *bucket, matchers []matcher, worker, i int) {
	g := &matchers[worker].grouper
	for k := range matchers {
		if w := &matchers[k]; w.stages != nil {
			m.add(b, w.stages[i][:w.staged[i]], g)
			w.staged[i] = 0
		}
	}
	g.group(b.entries, 2, func(e entry, samples []int64) { m.found(worker, samples, b.omitted[[2]uint64{e.hi, e.lo}]) })
	b.entries, b.omitted = b.entries[:0], nil
}

// A grouper sorts entries into sets by their hashes. Its memory is reused.
type grouper struct {
	// Both hold an entry's place plus one: slots that of each set's first, next that of another of the same set.
	slots, next []int32
	heads       []int32
	samples     []int64
}

// group calls visit with each set of at least one or two entries, and its samples in order.
func (g *grouper) group(entries []entry, atLeast int, visit func(entry, []int64)) {
	size := 4 << bits.Len(uint(len(entries))) // A sparse table makes the branch on an empty slot predictable.
	g.slots, g.next = append(g.slots[:0], make([]int32, size)...), append(g.next[:0], make([]int32, len(entries))...)
	slots, next, heads := g.slots, g.next, g.heads[:0]
	for i, e := range entries {
		for slot := int(e.lo) & (size - 1); ; slot = (slot + 1) & (size - 1) {
			head := slots[slot] - 1
			if head < 0 {
				if slots[slot] = int32(i) + 1; atLeast == 1 {
					heads = append(heads, int32(i))
				}
				break
			}
			if entries[head].lo == e.lo && entries[head].hi == e.hi {
				if next[head] == 0 && atLeast == 2 {
					heads = append(heads, head)
				}
				next[i], next[head] = next[head], int32(i)+1
				break
			}
		}
	}
	for _, head := range heads {
		g.samples = g.samples[:0]
		for i := head; i >= 0; i = next[i] - 1 {
			g.samples = append(g.samples, entries[i].sample)
		}
		slices.Sort(g.samples)
		visit(entries[head], g.samples)
	}
	g.heads = heads
}
