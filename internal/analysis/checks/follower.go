package checks

import (
	"sort"

	"laltweb/internal/analysis"
	"laltweb/internal/chat"
	"laltweb/internal/dataset"
)

const (
	// maskedTokens counts the tokens that the loss ignores, judged or not.
	maskedTokens figure = "masked tokens"
	// conversations counts the samples that have turns, and overlong those that are too long to look for any.
	conversations figure = "conversations"
	overlong      figure = "overlong"
)

// A follower is the part of a pass that reads labels and turns.
type follower struct {
	*pass
	masked, conversations, overlong *int64
	roles                           roleCounts
	example                         example
}

func newFollower(p *pass) follower {
	return follower{pass: p, masked: p.figure(maskedTokens), conversations: p.figure(conversations), overlong: p.figure(overlong)}
}

// follow shows the block's samples to the inspectors, given the outlines of those that it completes.
func (f *follower) follow(b *dataset.Block, outlines []outline) {
	x := &f.example
	for i, from := range b.Starts {
		x.sample, x.offset, x.ids, x.labels, x.turns, x.outline = b.First+int64(i), b.Offset, b.Sample(i), nil, x.turns[:0], nil
		if len(outlines) > 0 && outlines[0].sample == x.sample {
			x.outline, outlines = &outlines[0], outlines[1:]
		}
		if b.Labels != nil {
			x.labels = b.Labels[from:b.Ends[i]]
		}
		isChat := f.Chat != nil && x.outline != nil && b.Offset == 0
		if isChat {
			f.findTurns(b, i)
		} else if f.Chat != nil && x.outline != nil {
			*f.overlong++
		}
		if x.labels != nil {
			f.readLabels()
		}
		if isChat && !f.Chat.Stream {
			f.roles.add(x, chat.None)
		}
		if !f.judges(x.sample) {
			continue
		}
		if dataset.Within(f.shard.Mask.Misfits, x.sample) || hasBadMask(b, x.sample, false) {
			x.labels = nil
		}
		for k := range f.inspectors {
			in := &f.inspectors[k]
			if in.labelled != nil && x.labels != nil {
				in.labelled(x)
			}
			if in.conversation != nil && isChat {
				in.conversation(x)
			}
		}
	}
}

// hasBadMask reports whether a sample's attention mask, or else its loss mask, holds what no mask can.
// Such a mask is for bad_mask to report, and tells the other checks nothing.
func hasBadMask(b *dataset.Block, sample int64, attention bool) bool {
	// The block lists the loss mask's in order, and then the attention mask's.
	i := sort.Search(len(b.BadMasks), func(i int) bool {
		bad := b.BadMasks[i]
		return bad.Attention == attention && bad.Sample >= sample || bad.Attention && !attention
	})
	return i < len(b.BadMasks) && b.BadMasks[i].Sample == sample && b.BadMasks[i].Attention == attention
}

func (f *follower) readLabels() {
	x := &f.example
	if x.offset == 0 {
		x.agreement = agreement{}
	}
	f.sortOpenLabel(x)
	x.findTrained(func(place int) { f.sortLabel(x, place) })
	trained := x.countTrained(0, len(x.ids))
	x.agreement.trained += trained
	*f.masked += int64(len(x.ids)) - trained
}

// findTurns parses the block's sample i. What it learns corrects the outline.
func (f *follower) findTurns(b *dataset.Block, i int) {
	x, o := &f.example, f.example.outline
	var attention []int32
	if x.marksPadding = b.Attention != nil && !hasBadMask(b, x.sample, true); x.marksPadding {
		attention = b.Attention[b.Starts[i]:b.Ends[i]]
	}
	var content dataset.Span
	if x.turns, content = analysis.AppendTurns(x.turns, &f.Tokenization, x.ids, x.labels, attention, dataset.Span{End: o.length}); len(x.turns) > 0 {
		*f.conversations++
		o.end, o.hasEOS = content.End, true
		// A BOS that shares the pad id stays, unless it is also the EOS that ends each turn.
		if padsWithBOS := f.bos != absent && f.bos == f.pad && f.bos != f.eos; content.Start != o.start && !padsWithBOS {
			isBOS := func(at int64) bool { return at < content.End && int64(x.ids[at]) == f.bos }
			o.start, o.hasBOS, o.secondIsBOS = content.Start, isBOS(content.Start), isBOS(content.Start) && isBOS(content.Start+1)
		}
	} else if !o.hasEOS {
		o.hasEOS = endsAsATurn(f.Chat, x.ids[o.start:o.end])
	}
	if f.Chat.Stream {
		if o.isCut = true; !x.marksPadding {
			o.start, o.end = 0, o.length // A pad id at a cut is some turn's end.
		}
	}
	x.content = stretch{int(o.start), int(o.end)}
}

// endsAsATurn reports whether the last of the ids that is not blank ends a turn.
func endsAsATurn(t *chat.Template, ids []int32) bool {
	for len(ids) > 0 && t.IsBlank(int64(ids[len(ids)-1])) {
		ids = ids[:len(ids)-1]
	}
	return len(ids) > 0 && chat.IndexEnd(t, ids[len(ids)-1:]) == 0
}
