package checks

import (
	"context"

	"laltweb/internal/chat"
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
			for i, turn := range x.turns {
				if i == len(x.turns)-1 && x.labels != nil && !x.marksPadding {
					turn.End = len(x.ids) // Only the labels tell a second end from padding.
				}
				if first, second, ok := p.doubledEnd(x, turn); ok {
					note(x, first, second, second+1 < turn.End && x.ids[second+1] == x.ids[second] && x.isTrained(second+1))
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
		if err := e.needEOS(); err != nil {
			return nil, err
		}
		f := e.marked(twoEOS)
		if f == nil || e.total(eosPadded) > e.count(twoEOS) || e.Data.Chat == nil && e.IsStream() {
			return nil, nil
		}
		return f.saying("%s a reply with %s twice, first %s. The template probably added it, and then the trainer.",
			f.samples("ends", "end"), e.shown(f.Examples[0].IDs...), f.first())
	},
}

// doubledEnd returns the places of a token that ends a reply and of its repeat, with only
// white space between. The token is the reply's end marker, or an EOS that follows it.
func (p *pass) doubledEnd(x *example, turn chat.Turn) (first, second int, ok bool) {
	if turn.Role != chat.Assistant || !turn.Ended {
		return 0, 0, false
	}
	for first, second = turn.BodyEnd, turn.BodyEnd+1; second < turn.End; second++ {
		switch id := int64(x.ids[second]); {
		case id == int64(x.ids[first]):
			// Nothing may tell the second from padding, or from the next conversation's BOS.
			isAmbiguous := id == p.pad && x.labels == nil && !x.marksPadding || id == p.bos && p.Chat.Stream
			return first, second, !isAmbiguous
		case p.isEOS(id):
			first = second
		case !p.Chat.IsBlank(id):
			return 0, 0, false
		}
	}
	return 0, 0, false
}
