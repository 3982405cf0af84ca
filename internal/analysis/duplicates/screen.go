package duplicates

import (
	"context"
	"sync"

	"laltweb/internal/pool"
)

// Most samples are unique, and 4 bytes of each are enough to show that. So a
// large match first screens fingerprints, and then looks only at those that repeat.

// A fingerprint is the top 42 bits of a hash: the number of a pile, and 32 bits to keep in it.
type fingerprint uint64

const fingerprintShift = 64 - 42

func fingerprintOf(hi uint64) fingerprint { return fingerprint(hi >> fingerprintShift) }

const (
	piles = 1 << 10
	// A pile grows by a page at a time, so it is never copied.
	pageValues = 1 << 10
	// screenBytes allows for the garbage collector, which lets the heap double.
	screenBytes = 2 * 4
)

// A sorter is one worker that sorts fingerprints into piles.
type sorter struct {
	open [piles][]uint32
	full [piles][][]uint32
}

func (s *sorter) sort(all hashes, from, to int) {
	for _, hi := range all.hi {
		f := fingerprintOf(hi)
		pile := int(f >> 32)
		if pile < from || pile >= to {
			continue
		}
		if page := s.open[pile]; len(page) == cap(page) {
			s.full[pile], s.open[pile] = append(s.full[pile], page), make([]uint32, 0, pageValues)
		}
		s.open[pile] = append(s.open[pile], uint32(f))
	}
}

// screen makes the filter that of the fingerprints which repeat, and returns how many samples repeat one.
// If those are too many for a filter to help, it leaves the match without one.
func (m *match) screen(ctx context.Context, samples int64) (repeats int64, err error) {
	passes := int(min(samples*screenBytes/m.Memory.Limit()+1, maxPasses))
	release, err := m.Memory.Reserve(ctx, samples*screenBytes/int64(passes))
	if err != nil {
		return 0, err
	}
	defer release()
	m.progress.Expect(int64(passes) * samples)
	var repeated [piles][]uint32
	for pass := range passes {
		from, to := pass*piles/passes, (pass+1)*piles/passes
		if err := m.screenPiles(ctx, samples, from, repeated[from:to]); err != nil {
			return 0, err
		}
		for _, values := range repeated[from:to] {
			repeats += int64(len(values))
		}
		if 4*repeats*piles > samples*int64(to) || repeats*screenBytes > m.Memory.Limit()/2 {
			return samples, nil
		}
	}
	m.filter = newBloom(repeats)
	for pile, values := range repeated {
		for _, value := range values {
			m.filter.add(fingerprint(pile)<<32 | fingerprint(value))
		}
	}
	return repeats, nil
}

// screenPiles fills in the repeats of some piles, of which first is the first.
func (m *match) screenPiles(ctx context.Context, samples int64, first int, repeated [][]uint32) error {
	var mu sync.Mutex
	var sorters []*sorter
	err := m.walk(ctx, m.parts(), func() func(hashes, int64) {
		s := new(sorter)
		mu.Lock()
		defer mu.Unlock()
		sorters = append(sorters, s)
		return func(all hashes, _ int64) { s.sort(all, first, first+len(repeated)) }
	})
	if err != nil {
		return err
	}
	sieves := make([]sieve, pool.Workers())
	return pool.Parallel(ctx, len(repeated), func(worker, i int) error {
		var pages [][]uint32
		for _, s := range sorters {
			pages = append(append(pages, s.full[first+i]...), s.open[first+i])
		}
		repeated[i] = sieves[worker].repeats(pages, int(samples/piles))
		return nil
	})
}
