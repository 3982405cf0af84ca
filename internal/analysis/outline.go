package analysis

import "laltweb/internal/dataset"

// An outline is what is known so far of a sample's two ends. Padding is what
// --strip-padding would drop.
type outline struct {
	// The tokens from start to end lie between the padding. End is 0 while there are none.
	start, end  int64
	first, last int64
	doubleBOS   bool
	// content is set by a token other than BOS, EOS and padding.
	content bool
}

func (e *examiner) traceOutlines(b *dataset.Block) {
	o, padMarks, pad := e.outline, b.IDs, e.pad
	if b.Attention != nil {
		padMarks, pad = b.Attention, 0
	}
	for i, from := range b.Starts {
		if b.Offset == 0 {
			o = outline{}
		}
		lo, hi := from, b.Ends[i]
		for lo < hi && int64(padMarks[lo]) == pad {
			lo++
		}
		for lo < hi && int64(padMarks[hi-1]) == pad {
			hi--
		}
		origin := b.Offset - int64(from) // turns a place in the block into a position in the sample
		if lo < hi {
			if o.end == 0 {
				o.start, o.first = origin+int64(lo), int64(b.IDs[lo])
			}
			if second := o.start + 1 - origin; o.first == e.bos && int64(lo) <= second && second < int64(hi) {
				o.doubleBOS = int64(b.IDs[second]) == e.bos && int64(padMarks[second]) != pad
			}
			o.end, o.last = origin+int64(hi), int64(b.IDs[hi-1])
			for k := lo; k < hi && !o.content; k++ {
				o.content = !e.isSpecial(b.IDs[k]) && int64(padMarks[k]) != pad
			}
		}
		if sample := b.First + int64(i); b.Rest == 0 && e.judges(sample) {
			e.judgeOutline(&o, sample, origin+int64(b.Ends[i]), b.Attention != nil)
		}
	}
	e.outline = o
}

func (e *examiner) judgeOutline(o *outline, sample, length int64, masked bool) {
	s := e.summary
	s.Samples++
	s.Tokens += length
	hasBOS, hasEOS := o.first == e.bos, o.last == e.eos
	if padding := length - (o.end - o.start); padding > 0 {
		// Without a mask, a pad id that is also a separator hides the sample's own.
		hasBOS = hasBOS || !masked && e.pad == e.bos && o.start > 0
		if !masked && e.pad == e.eos && 0 < o.end && o.end < length {
			hasEOS = true
			padding--
		}
		if s.Padding += padding; padding > 0 {
			e.mark(padded, sample)
		}
	}
	// Where BOS is also EOS, the two alone are an empty document.
	if o.doubleBOS && (o.content || e.bos != e.eos) {
		e.mark(doubleBOS, sample)
		if list := &s.Marks[doubleBOS].Examples; list.wants(sample) {
			list.add(Example{Sample: sample, Position: o.start})
		}
	}
	switch shard := e.part.Shard; {
	case shard.CutStart && sample == 0, shard.CutEnd && sample == shard.Samples().Len()-1:
	case !o.content:
		e.mark(empty, sample)
	default:
		s.Delimitable++
		if !hasBOS {
			e.mark(lacksBOS, sample)
		}
		if !hasEOS {
			e.mark(lacksEOS, sample)
		}
	}
}
