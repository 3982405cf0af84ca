package leaks

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"laltweb/internal/dataset"
	"laltweb/internal/pool"
	"laltweb/internal/scan"
)

// An extent is a passage without its n-grams.
type extent struct {
	part       int32
	start, end int64
}

const extentBytes = 2 * 24 // with room for its slice to grow

// anyPart marks an extent that stands for more passages than could be kept.
const anyPart = -1

// A pass looks for the items of one index in the whole dataset.
//
// A passage that reaches the threshold by itself is a copy, and is named. Any
// other is an excerpt, such as a stock phrase. Excerpts are named only where an
// item would still leak through them once its copies are dropped.
type pass struct {
	*finder
	*index
	// inCopy and inExcerpts say, for each position, whether a copy has that n-gram, and how many excerpts do.
	inCopy     []atomic.Bool
	inExcerpts []atomic.Int32

	mu    sync.Mutex
	named []extent
}

func (p *pass) newReader(found func(*passage)) *passageReader {
	return &passageReader{
		index: p.index, data: p.data, cuts: p.cuts, found: found,
		scanner: dataset.Scanner{BlockTokens: p.blockTokens}, splitter: splitter{lexicon: p.lexicon},
	}
}

// run fills in named, and the evidence for each part's score.
func (p *pass) run(ctx context.Context, progress *dataset.Progress) error {
	p.inCopy, p.inExcerpts = make([]atomic.Bool, len(p.firsts)), make([]atomic.Int32, len(p.firsts))
	if len(p.parts) == 0 {
		return nil
	}
	parts := scan.Parts(p.data)
	options := scan.Options{Progress: progress, BlockTokens: p.blockTokens}
	excerpts, err := scan.Collect(ctx, parts, options, func() scan.Visitor[[]extent] { return p.newVisitor(p.maxExtents / len(parts)) })
	if err == nil {
		err = p.nameExcerpts(ctx, slices.Concat(excerpts...))
	}
	if len(p.named) > p.maxExtents {
		return errTooManyCopies
	}
	return err
}

// newVisitor returns a visitor that names the copies in a part of the scan, and
// returns its excerpts. If there are more than maxExcerpts, one extent covers them all.
func (p *pass) newVisitor(maxExcerpts int) scan.Visitor[[]extent] {
	var excerpts []extent
	r := p.newReader(func(found *passage) {
		if p.record(found) {
			return
		}
		excerpts = append(excerpts, extent{found.part, found.start, found.end})
		if len(excerpts) > maxExcerpts || excerpts[0].part == anyPart {
			all := extent{anyPart, found.start, found.end}
			for _, e := range excerpts {
				all.start, all.end = min(all.start, e.start), max(all.end, e.end)
			}
			excerpts = []extent{all}
		}
	})
	return func(task *scan.Task) ([]extent, error) {
		leadIn := p.cuts.leadIn(p.data, task.Base+task.First)
		r.seek(leadIn.First)
		excerpts = nil
		err := r.readRun(task.Context(), leadIn)
		if err == nil {
			err = task.Blocks(r.readBlock)
		}
		r.endText()
		return excerpts, err
	}
}

// record notes a passage's n-grams. It names the passage, and returns true, if it is a copy.
func (p *pass) record(found *passage) (isCopy bool) {
	text := p.parts[found.part]
	isCopy = float64(found.reach)/float64(text.ownWords) >= p.Threshold && p.score(text, found.has) >= p.Threshold
	for _, position := range found.positions {
		switch {
		case isCopy && !p.inCopy[position].Load():
			p.inCopy[position].Store(true)
		case !isCopy && p.inExcerpts[position].Load() < 1<<30:
			p.inExcerpts[position].Add(1)
		}
	}
	if isCopy {
		p.name(found)
	}
	return isCopy
}

func (p *pass) name(found *passage) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.named) <= p.maxExtents {
		p.named = append(p.named, extent{found.part, found.start, found.end})
	}
}

// occurs reports whether the dataset has the n-gram at a position.
func (p *pass) occurs(position int32) bool {
	return p.inCopy[position].Load() || p.inExcerpts[position].Load() > 0
}

// rarity returns the least k such that a part no longer leaks once its copies are
// dropped, with the excerpts of each n-gram that at most k excerpts have. Taking
// the rare n-grams first spares the samples that only share a stock phrase.
func (p *pass) rarity(text *part) int32 {
	leaksBeyond := func(k int32) bool {
		return p.score(text, func(position int32) bool { return p.inExcerpts[position].Load() > k }) >= p.Threshold
	}
	if !p.judges(text) || !leaksBeyond(0) {
		return 0
	}
	lo, hi := int32(0), int32(1<<30+pool.Workers())
	for hi-lo > 1 {
		if middle := lo + (hi-lo)/2; leaksBeyond(middle) {
			lo = middle
		} else {
			hi = middle
		}
	}
	return hi
}

// nameExcerpts reads again the excerpts of the parts that leak through them, and names those that must go.
func (p *pass) nameExcerpts(ctx context.Context, excerpts []extent) error {
	rarities := make([]int32, len(p.parts))
	for i, text := range p.parts {
		rarities[i] = p.rarity(text)
	}
	if slices.Max(rarities) == 0 {
		return nil
	}
	runs := p.runsOf(slices.DeleteFunc(excerpts, func(e extent) bool { return e.part != anyPart && rarities[e.part] == 0 }))
	readers := make([]*passageReader, pool.Workers())
	for i := range readers {
		readers[i] = p.newReader(func(found *passage) {
			if slices.ContainsFunc(found.positions, func(position int32) bool {
				n := p.inExcerpts[position].Load()
				return 0 < n && n <= rarities[found.part]
			}) {
				p.name(found)
			}
		})
	}
	return pool.Parallel(ctx, len(runs), func(worker, i int) error {
		r := readers[worker]
		defer r.endText()
		r.seek(runs[i].First)
		return r.readRun(ctx, runs[i])
	})
}

// runsOf returns runs of samples that hold the extents, with close ones joined into one read.
func (p *pass) runsOf(extents []extent) (runs []dataset.Run) {
	const longestRun = 8 << 20
	gap := int64(1 << 10)
	if slices.ContainsFunc(p.data.Shards, (*dataset.Shard).Remote) {
		gap = 1 << 20
	}
	slices.SortFunc(extents, func(a, b extent) int { return cmp.Compare(a.start, b.start) })
	var start, end int64
	for _, e := range extents {
		first, _ := p.data.Locate(e.start)
		last, _ := p.data.Locate(e.end - 1)
		if n := len(runs) - 1; n >= 0 && (last < runs[n].End || e.start < end+gap && end-start < longestRun) {
			runs[n].End, end = max(runs[n].End, last+1), max(end, e.end)
		} else {
			runs, start, end = append(runs, dataset.Run{First: first, End: last + 1}), e.start, e.end
		}
	}
	return runs
}
