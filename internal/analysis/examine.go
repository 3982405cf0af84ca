package analysis

import (
	"context"
	"slices"
	"sort"

	"laltweb/internal/dataset"
	"laltweb/internal/vocab"
)

// fallbackKinds are the tokens that stand for text which the vocabulary lacks.
var fallbackKinds = [...]vocab.Kind{vocab.Byte, vocab.Unknown}

// rules are what the scan needs to know of a tokenization. Workers share them.
type rules struct {
	specials
	vocabSize  int64
	vocabulary *vocab.Vocabulary
	spellings  []spelling
	// openers are the ids with which a spelling can begin.
	openers     []int32
	fallbackIDs [len(fallbackKinds)][]int32
}

func newRules(t dataset.Tokenization) *rules {
	r := &rules{specials: specialsOf(t), vocabSize: t.VocabSize, vocabulary: t.Vocabulary}
	if r.vocabulary == nil {
		return r
	}
	r.spellings = spellingsOf(t)
	for id := range int32(min(r.vocabulary.Size(), denseIDs)) {
		if r.opens(id) {
			r.openers = append(r.openers, id)
		}
		if k := slices.Index(fallbackKinds[:], r.vocabulary.Kind(int64(id))); k >= 0 && !r.isSpecial(id) {
			r.fallbackIDs[k] = append(r.fallbackIDs[k], id)
		}
	}
	return r
}

// An examiner is one worker of the scan.
type examiner struct {
	*rules
	scanner dataset.Scanner
	counter *counter
	hasher  hasher

	part    dataset.Part
	summary *summary
	marks   [markCount]bitmap
	// unjudged is nil when all of the part is judged.
	unjudged bitmap
	// These carry a long sample's state from one fragment to the next.
	outline  outline
	training training
	seam     seam
	// fallbacks are the counter's sums after the last block.
	fallbacks [len(fallbackKinds)]int64
}

func (a *Analyzer) newExaminer(r *rules, progress *dataset.Progress) *examiner {
	return &examiner{rules: r, counter: newCounter(r.vocabSize, r.openers), scanner: dataset.Scanner{
		Extras: dataset.Extras{Labels: true, Attention: true}, Progress: progress, BlockTokens: a.blockTokens,
	}}
}

// examine scans a part. It leaves the counts in the counter and the hashes in the hasher.
func (e *examiner) examine(ctx context.Context, part dataset.Part) (*summary, error) {
	e.part, e.summary, e.unjudged = part, &summary{}, unjudgedIn(part)
	e.hasher.hashes = e.hasher.hashes[:0]
	clear(e.fallbacks[:])
	for m := range e.marks {
		e.marks[m] = append(e.marks[m][:0], make(bitmap, (part.End-part.First+63)/64)...)
	}
	if err := e.scanner.Scan(ctx, part, e.visit); err != nil {
		return nil, err
	}
	for i := range e.marks[lacksBoth] {
		e.marks[lacksBoth][i] = e.marks[lacksBOS][i] & e.marks[lacksEOS][i]
		e.marks[lacksEither][i] = e.marks[lacksBOS][i] | e.marks[lacksEOS][i]
	}
	for m, samples := range e.marks {
		found := &e.summary.Marks[m]
		if found.Count = samples.count(); found.Count == 0 {
			continue
		}
		found.Parts = []packedBitmap{samples.pack(part.First)}
		if found.Examples == nil {
			found.Examples = firstOf(samples.from(part.First))
		}
	}
	return e.summary, nil
}

func (e *examiner) visit(b *dataset.Block) error {
	e.inspect(b, e.counter.count(b))
	e.countFallbacks(b)
	e.findRuns(b, b.Exact)
	e.crossSeam(b)
	e.traceOutlines(b)
	e.traceTraining(b)
	return e.hasher.visit(b)
}

// unjudgedIn returns the part's samples that are not text, or nil if it has none.
func unjudgedIn(part dataset.Part) (samples bitmap) {
	// A shard of text and images may have millions of runs, so each part looks only at its own.
	runs := part.Shard.Unjudged
	from := sort.Search(len(runs), func(i int) bool { return runs[i].End > part.First })
	to := sort.Search(len(runs), func(i int) bool { return runs[i].First >= part.End })
	for _, run := range runs[from:max(from, to)] {
		for sample := max(run.First, part.First); sample < min(run.End, part.End); sample++ {
			if samples == nil {
				samples = newBitmap(part.End - part.First)
			}
			samples.set(sample - part.First)
		}
	}
	return samples
}

func (e *examiner) judges(sample int64) bool {
	return !e.unjudged.has(sample - e.part.First)
}

// mark marks a sample as a whole.
func (e *examiner) mark(m mark, sample int64) { e.marks[m].set(sample - e.part.First) }

// markAt marks the block's sample i, if it is judged, for n tokens from a place in the block.
func (e *examiner) markAt(m mark, b *dataset.Block, i, place, n int, exact func(int) int64) {
	sample := b.First + int64(i)
	if !e.judges(sample) {
		return
	}
	e.mark(m, sample)
	if list := &e.summary.Marks[m].Examples; list.wants(sample) {
		list.add(exampleAt(b, i, place, n, exact))
	}
}

// inspect looks at the places where the counter met a watched id.
func (e *examiner) inspect(b *dataset.Block, places []int32) {
	i, lastOutside := 0, -1
	for _, place := range places {
		for place >= b.Ends[i] {
			i++
		}
		if place < b.Starts[i] {
			continue
		}
		id := b.Exact(int(place))
		if i != lastOutside && e.counter.outside(id) {
			e.markAt(outOfRange, b, i, int(place), 1, b.Exact)
			lastOutside = i
		}
		e.findSpellings(b, i, int(place))
	}
}

// countFallbacks takes the block's fallback tokens from the counts. It looks at
// the tokens themselves only for examples, and to leave out what is not judged.
func (e *examiner) countFallbacks(b *dataset.Block) {
	for k, kind := range fallbackKinds {
		found, sum := &e.summary.Fallbacks[k], e.counter.sum(e.fallbackIDs[k])
		if sum == e.fallbacks[k] {
			continue
		}
		found.Tokens += sum - e.fallbacks[k]
		e.fallbacks[k] = sum
		matches := func(id int32) bool { return e.vocabulary.Kind(int64(id)) == kind && !e.isSpecial(id) }
		for i := 0; i < b.Len() && (e.unjudged != nil || len(found.Examples) < maxExamples); i++ {
			if !e.judges(b.First + int64(i)) {
				found.Tokens -= countFunc(b.Sample(i), matches)
			} else if at := slices.IndexFunc(b.Sample(i), matches); at >= 0 && len(found.Examples) < maxExamples {
				found.Examples.add(exampleAt(b, i, int(b.Starts[i])+at, 1, b.Exact))
			}
		}
	}
}

func countFunc(ids []int32, matches func(int32) bool) (n int64) {
	for _, id := range ids {
		if matches(id) {
			n++
		}
	}
	return n
}
