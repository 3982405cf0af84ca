package checks

import (
	"context"
	"slices"

	"laltweb/internal/chat"
	"laltweb/internal/dataset"
)

const eosUntrained mark = "EOS untrained"

var eosNeverTrained = Check{
	Code: "eos_never_trained", Severity: Warning,
	Advice: "Train the token that ends each reply. Pad with an id other than EOS, or mask the padding by its position and not by its id.",
	inspect: func(p *pass) inspector {
		untrained, misplaced, spelled := p.marker(eosUntrained), p.marker(trainsPromptAndMasks), p.marker(spellsSpecial)
		var text textEnd
		return inspector{labelled: func(x *example) {
			if len(x.turns) == 0 {
				if text.extend(&p.specials, x); x.outline != nil && text.masked != nil && !text.trained {
					untrained.add(*text.masked)
				}
			}
		}, conversation: func(x *example) {
			// A mask that is out of step misses the end too, and prompt_trained reports that.
			// An end that is spelled as text is for special_as_text.
			if x.labels == nil || misplaced.has(x.sample) || spelled.has(x.sample) {
				return
			}
			note := func(turns []chat.Turn) {
				if place, ok := untrainedReplyEnd(p.Chat, x, turns); ok {
					untrained.add(x.tokenAt(place))
				}
			}
			if note(x.turns); p.Chat.Stream {
				for turns := range p.wholeConversations(x) {
					note(turns)
				}
			}
		}}
	},
	judge: func(_ context.Context, e *Evidence) (*Finding, error) {
		if err := e.needEOS(); err != nil {
			return nil, err
		}
		f := e.marked(eosUntrained)
		if f == nil {
			return nil, nil
		}
		id := f.Examples[0].IDs[0]
		what, cause := "every EOS", "EOS probably served as padding too, and was masked with it."
		if e.Data.Chat != nil && id != e.Data.Pad {
			what, cause = "the end of every reply", "The mask probably stops one token short, or knows only the tokenizer's own EOS."
		}
		return f.saying("%s %s, %s, masked in %s, first %s, so the model cannot learn to stop. %s", f.samples("has", "have"), what, e.shown(id), e.mask(), f.first(), cause)
	},
}

// untrainedReplyEnd takes the token that ends the last trained reply. If that
// token is masked wherever it ends a trained reply, it returns the first such place.
func untrainedReplyEnd(t *chat.Template, x *example, turns []chat.Turn) (place int, ok bool) {
	for _, turn := range slices.Backward(turns) {
		if turn.Role != chat.Assistant || !turn.Ended || ok && x.ids[turn.BodyEnd] != x.ids[place] {
			continue
		}
		if _, trained := x.trainedWords(t, turn); !trained {
			continue
		}
		// Labels that are stored shifted have the end one place early.
		if x.isTrained(turn.BodyEnd) || x.labels[turn.BodyEnd-1] == x.ids[turn.BodyEnd] {
			return 0, false
		}
		place, ok = turn.BodyEnd, true
	}
	return place, ok
}

// A textEnd is what is known so far of the EOS of a sample that has no turns.
type textEnd struct {
	// begun is set by a trained token other than EOS. An EOS before that belongs to the prompt.
	begun   bool
	trained bool
	// masked is the first EOS that is masked.
	masked *Example
}

func (t *textEnd) extend(s *specials, x *example) {
	if x.offset == 0 {
		*t = textEnd{}
	}
	// Most samples end in a trained EOS, which settles it without a look at each token.
	if n := len(x.trained); n > 0 && x.trained[n-1].end-x.trained[n-1].start > 1 {
		end := x.trained[n-1].end
		t.trained = t.trained || s.isEOS(int64(x.ids[end-1])) && !s.isEOS(int64(x.ids[end-2]))
	}
	for k := 0; k < len(x.ids) && !t.trained; k++ {
		switch isEOS := s.isEOS(int64(x.ids[k])); {
		case x.labels[k] == dataset.IgnoredLabel:
			if isEOS && t.begun && t.masked == nil {
				t.masked = new(x.tokenAt(k))
			}
		case isEOS:
			t.trained = t.begun
		default:
			t.begun, t.trained = true, s.isEOS(int64(x.labels[k])) // The labels may be stored shifted.
		}
	}
}
