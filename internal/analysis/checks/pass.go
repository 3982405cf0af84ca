package checks

import (
	"sort"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"

	"laltweb/internal/analysis"
	"laltweb/internal/analysis/counts"
	"laltweb/internal/dataset"
	"laltweb/internal/scan"
)

// An inspector is one check's part of a pass. It sets the hooks that it needs.
// What it notes may depend on its own shard only.
type inspector struct {
	// block sees each block once, after its tokens have been counted.
	block func(b *dataset.Block)
	// window sees each block and each seam, so that no short pattern is cut in two.
	window func(w window)
	// sighting sees each place in a window that has an id which any inspector
	// watches for, or one outside the vocabulary. i is the window's sample.
	sighting func(w window, i, place int)
	// outlines and ordinary see the two ends of the samples that each block completes. A sample shows in one of them.
	outlines func([]outline)
	ordinary func(*ordinary)
	// labelled sees each sample that has labels, a fragment at a time.
	labelled func(x *example)
	// conversation sees each sample of a chat set, whole.
	conversation func(x *example)
}

// A pass is one worker of the scan. It works out what several checks need, and calls their inspectors.
type pass struct {
	dataset.Tokenization
	specials
	counter    *counts.Counter
	inspectors []inspector
	markers    map[mark]*marker
	figures    map[figure]*int64

	// The rest is about the part being read.
	shard *dataset.Shard
	first int64
	// unjudged is nil when all of the part is judged.
	unjudged dataset.Bitmap
	seam     seam
	outliner outliner
	ordinary ordinary
	follower follower
}

func newPass(t dataset.Tokenization, checks []Check) *pass {
	p := &pass{
		Tokenization: t, specials: specialsOf(t), counter: counts.NewCounter(t.VocabSize),
		markers: map[mark]*marker{}, figures: map[figure]*int64{},
	}
	p.outliner, p.follower = newOutliner(p), newFollower(p)
	for _, check := range checks {
		if check.inspect != nil {
			p.inspectors = append(p.inspectors, check.inspect(p))
		}
	}
	return p
}

// marker returns what sets a mark.
func (p *pass) marker(name mark) *marker {
	if p.markers[name] == nil {
		p.markers[name] = new(marker)
	}
	return p.markers[name]
}

// figure returns the part's sum so far of a figure, to add to.
func (p *pass) figure(name figure) *int64 {
	if p.figures[name] == nil {
		p.figures[name] = new(int64)
	}
	return p.figures[name]
}

// tokenLists spares each of many small datasets a walk through the vocabulary that they share.
var tokenLists = sync.OnceValue(func() *lru.Cache[string, []int32] {
	lists, _ := lru.New[string, []int32](64)
	return lists
})

// tokensWhere returns the ids of the vocabulary that pass a test, which has a name of its own.
func (p *pass) tokensWhere(name string, test func(id int64) bool) []int32 {
	key := name + tokenizationKey(p.Tokenization)
	ids, ok := tokenLists().Get(key)
	if !ok {
		for id := range int32(min(p.Vocabulary.Size(), counts.DenseIDs)) {
			if test(int64(id)) {
				ids = append(ids, id)
			}
		}
		tokenLists().Add(key, ids)
	}
	return ids
}

// read shows a part to the inspectors, and each of its blocks to also. It leaves the counts in the counter.
func (p *pass) read(task *scan.Task, also func(*dataset.Block)) (summary, error) {
	p.shard, p.first, p.unjudged = task.Shard, task.First, unjudgedIn(task.Part.Part)
	for _, m := range p.markers {
		m.begin(task.Part.Part)
	}
	err := task.Blocks(func(b *dataset.Block) error {
		p.visit(b)
		also(b)
		return nil
	})
	found := summary{Marks: map[mark]marked{}, Figures: map[figure]int64{}, Roles: p.follower.roles}
	p.follower.roles = roleCounts{}
	for name, m := range p.markers {
		if n := m.samples.Count(); n > 0 {
			found.Marks[name] = marked{n, m.examples, []analysis.PackedBitmap{analysis.PackBitmap(m.samples, m.first)}}
		}
	}
	for name, sum := range p.figures {
		if *sum != 0 {
			found.Figures[name], *sum = *sum, 0
		}
	}
	return found, err
}

func (p *pass) visit(b *dataset.Block) {
	sightings := p.counter.Count(b)
	if w, tail := p.seam.cross(b); tail > 0 {
		p.scanWindow(w, p.seam.watchedBefore(tail, p.counter))
	}
	p.scanWindow(window{b, b.Exact}, sightings)
	outlines, ordinary := p.traceEnds(b)
	for _, in := range p.inspectors {
		if in.block != nil {
			in.block(b)
		}
		if in.outlines != nil {
			in.outlines(outlines)
		}
		if in.ordinary != nil && ordinary != nil {
			in.ordinary(ordinary)
		}
	}
}

// traceEnds follows the block's labels and turns, which correct its outlines. Where it has neither, most samples need none.
func (p *pass) traceEnds(b *dataset.Block) ([]outline, *ordinary) {
	isFollowed := b.Labels != nil || p.Chat != nil
	if !isFollowed && p.outliner.canSkipOrdinary(b) {
		p.ordinary.sort(b, &p.specials)
		return p.outliner.traceUnusual(&p.ordinary), &p.ordinary
	}
	outlines := p.outliner.trace(b)
	if isFollowed {
		p.follower.follow(b, outlines)
	}
	return outlines, nil
}

func (p *pass) scanWindow(w window, sightings []int32) {
	for _, in := range p.inspectors {
		if in.window != nil {
			in.window(w)
		}
		for i, k := 0, 0; in.sighting != nil && k < len(sightings); k++ {
			for sightings[k] >= w.Ends[i] {
				i++
			}
			if sightings[k] >= w.Starts[i] && p.judges(w.First+int64(i)) {
				in.sighting(w, i, int(sightings[k]))
			}
		}
	}
}

// judges reports whether a sample of the part is text, and not an image or filler.
func (p *pass) judges(sample int64) bool { return !p.unjudged.Has(sample - p.first) }

// unjudgedIn returns the part's samples that are not text, or nil if it has none.
func unjudgedIn(part dataset.Part) (samples dataset.Bitmap) {
	// A shard of text and images may have millions of runs, so each part looks only at its own.
	runs := part.Shard.Unjudged
	from := sort.Search(len(runs), func(i int) bool { return runs[i].End > part.First })
	to := sort.Search(len(runs), func(i int) bool { return runs[i].First >= part.End })
	for _, run := range runs[from:max(from, to)] {
		for sample := max(run.First, part.First); sample < min(run.End, part.End); sample++ {
			if samples == nil {
				samples = dataset.NewBitmap(part.End - part.First)
			}
			samples.Set(sample - part.First)
		}
	}
	return samples
}
