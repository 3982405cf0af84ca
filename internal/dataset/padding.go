package dataset

// A Padding is the rule that says which tokens at a sample's ends are padding:
// those that [Block.Attention] marks, or in a block without it, the pad id.
// Where that id is also EOS, the first one after the content is the sample's own.
type Padding struct {
	// Pad and EOS are ids, or vocab.None.
	Pad, EOS int64
}

// Padding returns the rule for these ids.
func (t Tokenization) Padding() Padding { return Padding{t.Pad, t.EOS} }

// Marks returns a column of the block, and the value that marks padding in it.
func (p Padding) Marks(b *Block) (marks []int32, padding int64) {
	if b.Attention != nil {
		return b.Attention, 0
	}
	return b.IDs, p.Pad
}

// Trim narrows the places from lo to hi of a block until neither end is marked as padding.
func (p Padding) Trim(b *Block, lo, hi int32) (int32, int32) {
	marks, padding := p.Marks(b)
	for lo < hi && int64(marks[lo]) == padding {
		lo++
	}
	for lo < hi && int64(marks[hi-1]) == padding {
		hi--
	}
	return lo, hi
}

// hidesEOS reports whether [Padding.Trim] takes a sample's own EOS along with the padding.
func (p Padding) hidesEOS(b *Block) bool { return b.Attention == nil && p.Pad == p.EOS }

// Extend takes what a block has of sample First+i into content, the tokens
// between the sample's padding. Content is right once the last fragment is in,
// and empty if there is only padding.
func (p Padding) Extend(content *Span, b *Block, i int) {
	if b.Offset == 0 {
		*content = Span{}
	}
	origin := b.Offset - int64(b.Starts[i]) // turns a place in the block into a position in the sample
	if lo, hi := p.Trim(b, b.Starts[i], b.Ends[i]); lo < hi {
		if content.End == 0 {
			content.Start = origin + int64(lo)
		}
		content.End = origin + int64(hi)
	}
	if b.Rest == 0 && content.End > 0 && p.hidesEOS(b) {
		content.End = min(content.End+1, origin+int64(b.Ends[i]))
	}
}

// markPadding clears Attention outside the examples of packed rows.
func (b *Block) markPadding() {
	for i := range b.Len() {
		from := b.Starts[i]
		for _, example := range b.Examples(i) {
			lo, hi := b.Clip(i, example)
			clear(b.Attention[from:lo])
			from = hi
		}
		clear(b.Attention[from:b.Ends[i]])
	}
}

// MarksPadding reports whether the shard's blocks can have [Block.Attention].
func (s *Shard) MarksPadding() bool { return s.Attention.Source != nil || s.Packed() }
