package checks

import (
	"context"
	"iter"
	"math"
	"math/bits"

	"laltweb/internal/analysis"
	"laltweb/internal/dataset"
)

// A mark is the name of something that an inspector notes of a sample, with its
// first place there. Judges choose among the marks once they see the whole dataset.
type mark string

// A figure is the name of a number that an inspector adds up.
type figure string

// A marker sets one mark on the samples of the part being read.
type marker struct {
	// first is the part's first sample, and the first bit of samples.
	first    int64
	samples  dataset.Bitmap
	examples examples
	// lastWanted is the last sample that could still be among the examples.
	lastWanted int64
}

func (m *marker) begin(part dataset.Part) {
	m.first, m.examples, m.lastWanted = part.First, nil, math.MaxInt64
	m.samples = append(m.samples[:0], make(dataset.Bitmap, (part.End-part.First+63)/64)...)
}

// at marks a sample for the tokens from start up to end.
func (m *marker) at(sample, start, end int64) {
	if m.samples.Set(sample - m.first); sample <= m.lastWanted {
		m.keep(Example{Sample: sample, Position: start, End: end})
	}
}

// atEach marks sample first+i for one token, for each bit i of a word.
func (m *marker) atEach(first int64, word uint64, position func(sample int64) int64) {
	m.samples.SetWord(first-m.first, word)
	for ; word != 0; word &= word - 1 {
		sample := first + int64(bits.TrailingZeros64(word))
		if sample > m.lastWanted {
			break
		}
		m.keep(Example{Sample: sample, Position: position(sample), End: position(sample) + 1})
	}
}

// add marks an example's sample.
func (m *marker) add(example Example) {
	if m.samples.Set(example.Sample - m.first); example.Sample <= m.lastWanted {
		m.keep(example)
	}
}

// whole marks a sample as a whole.
func (m *marker) whole(sample int64) { m.at(sample, NoPosition, 0) }

// tokens marks the window's sample i for n tokens from a place, and keeps their ids.
func (m *marker) tokens(w window, i, place, n int) {
	sample, start := w.First+int64(i), w.position(i, place)
	if m.samples.Set(sample - m.first); sample <= m.lastWanted {
		ids := make([]int64, n)
		for k := range ids {
			ids[k] = w.exact(place + k)
		}
		m.keep(Example{Sample: sample, Position: start, End: start + int64(n), IDs: ids})
	}
}

// extend makes the place of a sample's mark reach to end, if it reaches start already.
func (m *marker) extend(sample, start, end int64) {
	for k := range m.examples {
		if example := &m.examples[k]; example.Sample == sample && example.End >= start {
			example.End = max(example.End, end)
		}
	}
}

func (m *marker) keep(example Example) {
	if m.examples.add(example); len(m.examples) == maxExamples {
		m.lastWanted = m.examples[maxExamples-1].Sample
	}
}

func (m *marker) has(sample int64) bool { return m.samples.Has(sample - m.first) }

// marked are the samples of a shard that have one mark.
type marked struct {
	Count    int64
	Examples examples
	Parts    []analysis.PackedBitmap
}

// count returns the number of examples that have a mark.
func (o *Observations) count(m mark) (n int64) {
	for i := range o.shards {
		n += o.shards[i].Marks[m].Count
	}
	return n
}

// total adds up a figure over the shards.
func (o *Observations) total(f figure) (n int64) {
	for i := range o.shards {
		n += o.shards[i].Figures[f]
	}
	return n
}

// everywhere chooses one mark for all shards.
func everywhere(m mark) func(int) mark { return func(int) mark { return m } }

// withMark yields, in order, the examples that have the mark that is chosen for their shard.
func (o *Observations) withMark(choose func(shard int) mark) iter.Seq[int64] {
	return func(yield func(int64) bool) {
		for shard := range o.shards {
			for _, part := range o.shards[shard].Marks[choose(shard)].Parts {
				part.First += o.examples.FirstSample(shard)
				for example := range part.Samples() {
					if !yield(example) {
						return
					}
				}
			}
		}
	}
}

// marked returns a finding about the samples that have a mark, or nil if none has.
func (e *Evidence) marked(m mark) *Finding { return e.markedBy(everywhere(m)) }

// markedBy is marked with a choice of mark for each shard.
func (e *Evidence) markedBy(choose func(shard int) mark) *Finding {
	f, firsts := &Finding{}, examples{}
	for shard := range e.shards {
		found := e.shards[shard].Marks[choose(shard)]
		f.Count += found.Count
		for i := 0; i < len(found.Examples) && len(firsts) < maxExamples; i++ {
			example := found.Examples[i]
			example.Sample += e.examples.FirstSample(shard)
			firsts.add(e.inRow(example))
		}
	}
	if f.Count == 0 {
		return nil
	}
	rows := func() *dataset.Selection {
		return analysis.RowsHolding(e.Data, e.examples, e.selection(e.withMark(choose)))
	}
	if f.Examples = firsts; e.Data.Packed() {
		f.Count = rows().Len()
	}
	f.Select = func(context.Context, *dataset.Progress) (*dataset.Selection, error) { return rows(), nil }
	f.Locate = func(ctx context.Context, samples []int64) ([]Example, error) { return e.locate(ctx, samples, choose) }
	return f
}
