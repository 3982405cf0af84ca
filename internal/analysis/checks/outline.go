package checks

import "laltweb/internal/dataset"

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
	// These carry a long sample from one fragment to the next. end is 0 while there has been only padding.
	current outline
	last    int64
}

func newOutliner(p *pass) outliner {
	return outliner{pass: p, samples: p.figure(judgedSamples), tokens: p.figure(judgedTokens)}
}

// trace returns the outlines of the judged samples that end in the block. They last until the next call.
func (t *outliner) trace(b *dataset.Block) []outline {
	rule := dataset.Padding{Pad: t.pad, EOS: t.eos}
	marks, padding := rule.Marks(b)
	o, last, tokens := t.current, t.last, int64(0)
	t.outlines = t.outlines[:0]
	for i, from := range b.Starts {
		if b.Offset == 0 {
			o = outline{sample: b.First + int64(i)}
		}
		lo, hi := from, b.Ends[i]
		if lo < hi && (int64(marks[lo]) == padding || int64(marks[hi-1]) == padding) {
			lo, hi = rule.Trim(b, lo, hi)
		}
		origin := b.Offset - int64(from) // turns a place in the block into a position in the sample
		if lo < hi {
			if o.end == 0 {
				o.start, o.hasBOS = origin+int64(lo), int64(b.IDs[lo]) == t.bos
			}
			if second := o.start + 1 - origin; o.hasBOS && int64(lo) <= second && second < int64(hi) {
				o.secondIsBOS = int64(b.IDs[second]) == t.bos && int64(marks[second]) != padding
			}
			o.end, last = origin+int64(hi), int64(b.IDs[hi-1])
			for k := lo; k < hi && !o.hasContent; k++ {
				o.hasContent = !t.isSpecial(int64(b.IDs[k])) && int64(marks[k]) != padding
			}
		}
		if b.Rest > 0 || !t.judges(o.sample) {
			continue
		}
		o.length, o.hasEOS = origin+int64(b.Ends[i]), o.end > 0 && t.isEOS(last)
		if o.end-o.start < o.length && o.end > 0 && b.Attention == nil {
			t.recoverSeparators(&o)
		}
		o.isCut = t.shard.CutStart && o.sample == 0 || t.shard.CutEnd && o.sample == t.shard.Samples().Len()-1
		t.outlines, tokens = append(t.outlines, o), tokens+o.length
	}
	t.current, t.last = o, last
	*t.samples += int64(len(t.outlines))
	*t.tokens += tokens
	return t.outlines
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
