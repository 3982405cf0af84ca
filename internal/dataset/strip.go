package dataset

import (
	"context"
	"fmt"
	"slices"

	"laltweb/internal/vocab"
)

// StripPadding makes the samples leave out the [Padding] at their ends. It
// changes the layout, so call it before the shard is shared.
func (s *Shard) StripPadding(ctx context.Context, pad, eos int64) error {
	if !s.MarksPadding() && pad == vocab.None {
		s.Assumed = append(s.Assumed, "no padding: there is no attention mask and no pad id, so --strip-padding needs --pad")
		return nil
	}
	parts := s.Parts()
	kept := make([]spansBuilder, len(parts))
	firsts := make([]Span, len(parts))
	err := scanParts(ctx, parts, Scanner{Extras: Extras{Attention: true}}, func(i int) func(*Block) error {
		var content Span
		return func(b *Block) error {
			for k := range b.Len() {
				if (Padding{pad, eos}).Extend(&content, b, k); b.Rest > 0 {
					continue
				}
				// A part's first gap depends on the part before, so it is added once all are done.
				start := b.storedStart(k)
				if span := (Span{start + content.Start, start + content.End}); b.First+int64(k) == parts[i].First {
					firsts[i], kept[i].end = span, span.End
				} else {
					kept[i].add(span.Start, span.End)
				}
			}
			return nil
		}
	})
	if err != nil {
		return err
	}
	var lengths, gaps []*Index
	var end int64
	for i, span := range firsts {
		first := spansBuilder{end: end}
		first.add(span.Start, span.End)
		for _, done := range []spans{first.finish(), kept[i].finish()} {
			lengths, gaps = append(lengths, done.lengths), append(gaps, done.gaps)
		}
		end = kept[i].end
	}
	s.served = spans{Join(lengths...), Join(gaps...)}
	return nil
}

// WithoutPadding returns a view of the dataset whose samples leave out their
// padding, or the dataset itself if nothing marks any. It scans the files.
func (d *Dataset) WithoutPadding(ctx context.Context) (*Dataset, error) {
	if d.Pad == vocab.None && !slices.ContainsFunc(d.Shards, (*Shard).MarksPadding) {
		return d, nil
	}
	return d.view(func(shard *Shard) (*Shard, error) {
		view := shard.clone(fmt.Sprint(" stripped ", d.Pad, d.EOS))
		return view, view.StripPadding(ctx, d.Pad, d.EOS)
	})
}

// storedStart returns the number of stored tokens in the shard that precede sample First+i.
func (b *Block) storedStart(i int) int64 {
	return b.slot + int64(b.Starts[i]) - b.Offset - (b.First+int64(i)+1)*b.shard.Gap
}
