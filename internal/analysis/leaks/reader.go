package leaks

import (
	"context"
	"slices"

	"laltweb/internal/dataset"
	"laltweb/internal/tensor"
)

const (
	// tokensAtOnce keeps the words of one step in the processor's first cache.
	tokensAtOnce = 1024
	// maxGap is the most words by which the n-grams of one passage lie apart.
	maxGap = 64
)

// A passage is a stretch of the dataset that has n-grams of one part of an item.
type passage struct {
	part int32
	// start and end count tokens from the start of the dataset.
	start, end int64
	// positions are those of the n-grams, in the index.
	positions []int32
	// reach is the most words of the part that those can cover.
	reach int
	// lastWord is the number of the word at which the last n-gram starts.
	lastWord int64
}

// A passageReader finds the passages in runs of samples, for one goroutine.
type passageReader struct {
	*index
	data *dataset.Dataset
	cuts cuts
	// found is called with each passage, whose positions are in order. It must not keep the passage.
	found func(*passage)

	scanner  dataset.Scanner
	splitter splitter
	// position is that of the next token in the dataset, and firstWord the number of the splitter's first word.
	position, firstWord int64
	open                map[int32]*passage
	spare               []*passage
	candidates          []ngram
}

// seek makes a sample the next to be read.
func (r *passageReader) seek(sample int64) { r.position, _ = r.data.Span(sample) }

// readRun reads samples of any shards.
func (r *passageReader) readRun(ctx context.Context, run dataset.Run) error {
	for run.First < run.End {
		shard, local := r.data.ShardOf(run.First)
		n := min(run.End-run.First, r.data.Shards[shard].Samples().Len()-local)
		part := dataset.Part{Shard: r.data.Shards[shard], Run: dataset.Run{First: local, End: local + n}}
		if err := r.scanner.Scan(ctx, part, r.readBlock); err != nil {
			return err
		}
		run.First += n
	}
	return nil
}

func (r *passageReader) readBlock(b *dataset.Block) error {
	for sample := range b.Len() {
		ids := b.Sample(sample)
		for chunk := range slices.Chunk(ids, tokensAtOnce) {
			r.splitter.addTokens(chunk, r.position)
			if r.position += int64(len(chunk)); len(r.splitter.words) >= tokensAtOnce/2 {
				r.lookUpWords()
			}
		}
		if b.Rest > 0 {
			continue
		}
		switch r.cuts.after(ids) {
		case endsText:
			r.endText()
		case endsWord:
			r.splitter.finish()
		}
	}
	return nil
}

// endText ends every passage, and keeps the next n-gram from starting before here.
func (r *passageReader) endText() {
	r.splitter.finish()
	r.lookUpWords()
	r.splitter.words = r.splitter.words[:0]
	if len(r.open) > 0 {
		for _, p := range r.open {
			r.close(p)
		}
		r.open = nil // A map that has once been large stays slow to walk.
	}
}

// lookUpWords looks for the n-grams of the words so far, and keeps only the words that later ones start with.
func (r *passageReader) lookUpWords() {
	words := r.splitter.words
	ngrams := max(len(words)-r.NGram+1, 0)
	r.candidates = tensor.Resize(r.candidates, ngrams)
	for _, c := range r.candidates[:r.filter.sift(r.candidates, r.roller, words)] {
		last := r.slotOf(c.hash).last
		for ; last != 0 && r.firsts[last-1] != sharedWording; last = r.postings[last-1].next {
			r.extend(last-1, r.firstWord+int64(c.first), words[c.first].start, words[c.first+r.NGram-1].end)
		}
	}
	r.firstWord += int64(ngrams)
	r.splitter.words = words[:copy(words, words[ngrams:])]
}

// extend adds an n-gram, which starts at some word and lies in some tokens, to the passage of its part.
func (r *passageReader) extend(position int32, wordNumber, start, end int64) {
	posting := r.postings[position]
	text := r.parts[posting.part]
	if !r.judges(text) {
		return
	}
	p := r.open[posting.part]
	if p != nil && wordNumber-p.lastWord > int64(maxGap+r.NGram) {
		r.close(p)
		p = nil
	}
	if p == nil {
		p = r.begin(posting.part, start)
	}
	if len(p.positions) > 2*int(text.end-text.first) {
		p.sortPositions()
	}
	p.positions, p.reach = append(p.positions, position), p.reach+r.NGram*int(posting.count)
	p.lastWord, p.end = wordNumber, end
}

func (r *passageReader) begin(part int32, start int64) *passage {
	if len(r.spare) == 0 {
		r.spare = append(r.spare, &passage{})
	}
	if r.open == nil {
		r.open = map[int32]*passage{}
	}
	p := r.spare[len(r.spare)-1]
	*p = passage{part: part, start: start, positions: p.positions[:0]}
	r.spare, r.open[part] = r.spare[:len(r.spare)-1], p
	return p
}

func (r *passageReader) close(p *passage) {
	p.sortPositions()
	r.found(p)
	r.spare = append(r.spare, p)
}

func (p *passage) sortPositions() {
	slices.Sort(p.positions)
	p.positions = slices.Compact(p.positions)
}

func (p *passage) has(position int32) bool {
	_, found := slices.BinarySearch(p.positions, position)
	return found
}
