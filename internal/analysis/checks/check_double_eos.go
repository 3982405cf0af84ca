package checks

import (
	"context"

	"laltweb/internal/chat"
	"laltweb/internal/vocab"
)

const (
	twoEOS mark = "two EOS"
	// eosPadded counts the samples in which a third EOS follows, so that the second is padding too.
	eosPadded figure = "padded with EOS"
)

var doubleEOS = Check{
	Code: "double_eos", Severity: Warning, Advice: "Add EOS only where the template has not ended the reply with it already.",
	inspect: func(p *pass) inspector {
		doubled, padded := p.marker(twoEOS), p.figure(eosPadded)
		// note is given the places of the first EOS and of the second.
		note := func(x *example, first, second int, tripled bool) {
			switch {
			case !x.isTrained(second):
			case tripled:
				*padded++
			default:
				both := x.tokenAt(first)
				both.End = x.offset + int64(second) + 1
				doubled.add(both)
			}
		}
		return inspector{conversation: func(x *example) {
			for _, turn := range x.turns {
				if second, ok := p.secondEnd(x, turn); ok {
					note(x, turn.BodyEnd, second, second+1 < turn.End && x.ids[second+1] == x.ids[second])
				}
			}
		}, labelled: func(x *example) {
			if x.outline == nil || len(x.turns) > 0 || !x.outline.hasEOS || x.outline.isCut {
				return
			}
			if last := int(x.outline.end-x.offset) - 1; last >= 2 && x.ids[last-1] == x.ids[last] && x.isTrained(last-1) {
				note(x, last-1, last, x.ids[last-2] == x.ids[last])
			}
		}}
	},
	judge: func(_ context.Context, e *Evidence) (*Finding, error) {
		if e.Data.EOS == vocab.None && e.Data.Chat == nil && e.Data.MaskName() != "" {
			return nil, CannotRun("needs an EOS id: --tokenizer or --eos")
		}
		f := e.marked(twoEOS)
		if f == nil || e.total(eosPadded) > e.count(twoEOS) || e.Data.Chat == nil && e.IsStream() {
			return nil, nil
		}
		return f.saying("%s a reply with %s twice, first %s. The template probably added it, and then the trainer.",
			f.samples("ends", "end"), e.shown(f.Examples[0].IDs...), f.first())
	},
}

// secondEnd returns the place where the token that ends a reply comes again, with only white space between.
func (p *pass) secondEnd(x *example, turn chat.Turn) (place int, ok bool) {
	if turn.Role != chat.Assistant || !turn.Ended {
		return 0, false
	}
	id := int64(x.ids[turn.BodyEnd])
	if id == p.pad && x.labels == nil && !x.marksPadding || id == p.bos && p.Chat.Stream {
		return 0, false // Nothing tells a second one from padding, or from the next conversation's BOS.
	}
	for place = turn.BodyEnd + 1; place < turn.End && p.Chat.IsBlank(int64(x.ids[place])); {
		place++
	}
	return place, place < turn.End && int64(x.ids[place]) == id
}
