package dataset

import (
	"iter"
	"slices"

	"laltweb/internal/tensor"
)

// An ExamplesBuilder collects the examples of a shard's packed rows, in order.
// The zero value is ready to use.
type ExamplesBuilder struct {
	examples spansBuilder
	perRow   IndexBuilder
	tokens   int64
	packed   bool
}

// AddRow appends a row of so many tokens. Its examples are in order and apart,
// and what lies outside them is padding.
func (b *ExamplesBuilder) AddRow(length int64, examples []Span) {
	for _, example := range examples {
		b.examples.add(b.tokens+example.Start, b.tokens+example.End)
	}
	b.perRow.Add(int64(len(examples)))
	b.tokens += length
	b.packed = b.packed || len(examples) != 1 || examples[0] != Span{0, length}
}

// Finish gives the layout the examples, unless each row is just one, and reports whether it did.
func (b *ExamplesBuilder) Finish(layout *Layout) bool {
	if b.packed {
		layout.examples, layout.examplesPerRow = b.examples.finish(), b.perRow.Finish()
	}
	return b.packed
}

// Packed reports whether the shard's samples are rows that hold examples.
func (s *Shard) Packed() bool { return s.examplesPerRow != nil && !s.unpacked }

// Packed reports whether any shard is.
func (d *Dataset) Packed() bool { return slices.ContainsFunc(d.Shards, (*Shard).Packed) }

// AppendExamples appends a sample's examples. What lies outside them is padding.
// A sample that is not packed is one example, with any padding that it has.
// It reads no file.
func (s *Shard) AppendExamples(dst []Span, sample int64) []Span {
	slot, length := s.place(sample)
	if !s.Packed() {
		return append(dst, Span{0, length})
	}
	first, n := s.examplesPerRow.Span(sample)
	var buffer [2][32]int64
	starts, ends := tensor.Resize(buffer[0][:], int(n)+1), tensor.Resize(buffer[1][:], int(n)+1)
	s.examples.fill(starts, ends, first)
	for i := range n {
		// Stripped padding may have taken a part of an example.
		dst = append(dst, Span{min(max(starts[i]-slot, 0), length), min(max(ends[i]-slot, 0), length)})
	}
	return dst
}

// ExampleStarts yields, in order, the stored tokens from one up to another at which an example starts.
func (l *Layout) ExampleStarts(from, to int64) iter.Seq[int64] {
	return func(yield func(int64) bool) {
		next, _ := l.Index.Locate(from)
		count, at := l.Index.Len(), l.Index.Span
		if l.examplesPerRow != nil {
			next, _ = l.examplesPerRow.Span(next)
			count, at = l.examplesPerRow.Tokens(), l.examples.at
		}
		for ; next < count; next++ {
			if start, _ := at(next); start >= to || start >= from && !yield(start) {
				return
			}
		}
	}
}

// Examples returns the examples of the whole sample, as [Shard.AppendExamples] does.
func (s *Sample) Examples() []Span { return s.Shard.AppendExamples([]Span{}, s.Local) }

// Packed reports whether the block's samples are rows that hold examples.
func (b *Block) Packed() bool { return b.shard != nil && b.shard.Packed() }

// Examples returns the examples of sample First+i, as [Shard.AppendExamples]
// does. They count from the start of the whole sample, and each fragment gets
// them all. They last until the next call.
func (b *Block) Examples(i int) []Span {
	if b.Packed() {
		b.examples = b.shard.AppendExamples(b.examples[:0], b.First+int64(i))
	} else {
		b.examples = append(b.examples[:0], Span{0, b.Offset + int64(len(b.Sample(i))) + b.Rest})
	}
	return b.examples
}

// Clip returns the places in IDs of what the block has of a span of sample First+i.
func (b *Block) Clip(i int, span Span) (lo, hi int32) {
	place := func(position int64) int32 {
		return b.Starts[i] + int32(min(max(position-b.Offset, 0), int64(b.Ends[i]-b.Starts[i])))
	}
	return place(span.Start), place(span.End)
}
