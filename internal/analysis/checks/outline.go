package checks

import (
	"slices"

	"laltweb/internal/dataset"
)

const (
	// judgedSamples and judgedTokens leave out images and filler, as all marks and figures do.
	judgedSamples figure = "samples"
	judgedTokens  figure = "tokens"
)

// An outline is what the two ends of a sample show.
type outline struct {
	sample, length int64
	// The tokens from start up to end lie between the padding.
	start, end int64
	hasBOS     bool
	// hasEOS is also set for a conversation, whose end broken_turns judges.
	hasEOS bool
	// secondIsBOS says that another BOS follows the first.
	secondIsBOS bool
	// hasContent says that some token is neither BOS, EOS nor padding.
	hasContent bool
	// isCut says that the sample is a piece of a document or of a conversation.
	isCut bool
}

// An outliner traces the outlines of a pass's samples.
type outliner struct {
	*pass
	samples, tokens *int64
	outlines        []outline
	// current carries a long sample from one fragment to the next. Its end is 0 while there has been only padding.
	current outline
}

func newOutliner(p *pass) outliner {
	return outliner{pass: p, samples: p.figure(judgedSamples), tokens: p.figure(judgedTokens)}
}

// trace returns the outlines of the judged samples that end in the block. They last until the next call.
func (t *outliner) trace(b *dataset.Block) []outline {
	t.outlines = t.outlines[:0]
	for i := range b.Len() {
		t.extend(b, i)
		t.outlines = append(t.outlines, t.current)
	}
	if b.Rest > 0 {
		return nil
	}
	if t.startsCut(b) {
		t.outlines[0].isCut = true
	}
	if t.endsCut(b) {
		t.outlines[b.Len()-1].isCut = true
	}
	if t.unjudged != nil {
		t.outlines = slices.DeleteFunc(t.outlines, func(o outline) bool { return !t.judges(o.sample) })
	}
	for i := range t.outlines {
		*t.samples, *t.tokens = *t.samples+1, *t.tokens+t.outlines[i].length
	}
	return t.outlines
}

// canSkipOrdinary reports whether all of a block's samples are whole and judged.
func (t *outliner) canSkipOrdinary(b *dataset.Block) bool {
	return b.Offset == 0 && b.Rest == 0 && t.unjudged == nil && !t.startsCut(b) && !t.endsCut(b)
}

// traceUnusual is trace for the samples that are not ordinary.
func (t *outliner) traceUnusual(o *ordinary) []outline {
	t.outlines = t.outlines[:0]
	for i := range o.unusual.From(0) {
		t.extend(o.Block, int(i))
		t.outlines = append(t.outlines, t.current)
	}
	*t.samples, *t.tokens = *t.samples+int64(o.Len()), *t.tokens+o.Tokens
	return t.outlines
}

func (t *outliner) startsCut(b *dataset.Block) bool { return t.shard.CutStart && b.First == 0 }

func (t *outliner) endsCut(b *dataset.Block) bool {
	return t.shard.CutEnd && b.First+int64(b.Len()) == t.shard.Samples().Len()
}

func (t *outliner) padding() dataset.Padding { return dataset.Padding{Pad: t.pad, EOS: t.eos} }

// extend takes what the block has of its sample i into the current outline.
func (t *outliner) extend(b *dataset.Block, i int) {
	o := &t.current
	if b.Offset == 0 {
		*o = outline{sample: b.First + int64(i)}
	}
	marks, padding := t.padding().Marks(b)
	origin := b.Offset - int64(b.Starts[i]) // turns a place in the block into a position in the sample
	if lo, hi := t.padding().Trim(b, b.Starts[i], b.Ends[i]); lo < hi {
		if o.end == 0 {
			o.start, o.hasBOS = origin+int64(lo), int64(b.IDs[lo]) == t.bos
		}
		if second := o.start + 1 - origin; o.hasBOS && int64(lo) <= second && second < int64(hi) {
			o.secondIsBOS = int64(b.IDs[second]) == t.bos && int64(marks[second]) != padding
		}
		o.end, o.hasEOS = origin+int64(hi), t.isEOS(int64(b.IDs[hi-1]))
		for k := lo; k < hi && !o.hasContent; k++ {
			o.hasContent = !t.isSpecial(int64(b.IDs[k])) && int64(marks[k]) != padding
		}
	}
	if o.length = origin + int64(b.Ends[i]); b.Rest == 0 && o.end > 0 && b.Attention == nil {
		t.recoverSeparators(o)
	}
}

// recoverSeparators gives a sample back the BOS and EOS that were taken for padding because they share its id.
func (t *outliner) recoverSeparators(o *outline) {
	if t.pad == t.bos && o.start > 0 {
		o.start, o.hasBOS = o.start-1, true
	}
	if t.isEOS(t.pad) && !o.hasEOS && o.end < o.length {
		o.end, o.hasEOS = o.end+1, true
	}
}
