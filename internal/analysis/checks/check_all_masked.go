package checks

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"laltweb/internal/chat"
	"laltweb/internal/dataset"
)

const (
	nothingTrained mark = "nothing trained"
	// noReplyTrained is for a conversation that trains only markers or, in a stream, nothing.
	noReplyTrained mark = "no reply trained"
)

var allMasked = Check{
	Code: "all_masked", Severity: Error,
	Advice: "Check that the template's response marker is found in these samples, or drop them with --exclude all_masked.",
	inspect: func(p *pass) inspector {
		masked, unanswered := p.marker(nothingTrained), p.marker(noReplyTrained)
		note := func(x *example, turns []chat.Turn) {
			if reply, ok := onlyMarkersTrained(p.Chat, x, turns); ok {
				unanswered.at(x.sample, int64(reply.Body), int64(reply.BodyEnd))
			}
		}
		return inspector{labelled: func(x *example) {
			if x.outline != nil && x.outline.length > 0 && x.agreement.trained == 0 {
				masked.whole(x.sample)
			}
		}, conversation: func(x *example) {
			switch a := &x.agreement; {
			case x.labels == nil || a.next+a.unlike+a.invalid > 0: // Where the labels themselves are wrong, other checks say so.
			case p.Chat.Stream:
				for turns := range p.wholeConversations(x) {
					note(x, turns)
				}
			case a.trained > 1, a.trained == 1 && !p.shard.LossMask: // A reward model's mask picks the last token.
				note(x, x.turns)
			}
		}}
	},
	judge: judgeMasked,
}

// onlyMarkersTrained returns the first reply, if the mask trains nothing that any turn says.
func onlyMarkersTrained(t *chat.Template, x *example, turns []chat.Turn) (reply chat.Turn, ok bool) {
	says := func(ids []int32) bool {
		return slices.ContainsFunc(ids, func(id int32) bool { return !t.IsBlank(int64(id)) })
	}
	for _, turn := range slices.Backward(turns) {
		for s := range x.trainedIn(turn.Body, turn.BodyEnd) {
			if says(x.ids[s.start:s.end]) {
				return reply, false
			}
		}
		if turn.Role == chat.Assistant {
			if !says(x.ids[turn.Body:turn.BodyEnd]) {
				return reply, false // It is for broken_turns.
			}
			reply, ok = turn, true
		}
	}
	return reply, ok
}

func judgeMasked(ctx context.Context, e *Evidence) (*Finding, error) {
	masked, unanswered := e.marked(nothingTrained), e.marked(noReplyTrained)
	if e.Data.Chat != nil && e.Data.Chat.Stream && e.Data.MaskName() != "" && e.Counts.Trained > 0 {
		e.assume("the rows have no boundaries, so a fault in the masks of only some conversations can go unseen; check them before they are joined")
		masked = nil // A cut of a stream may lie wholly in a prompt.
	}
	var problems []string
	advice := ""
	if masked != nil {
		if err := e.explainMasked(ctx, masked); err != nil {
			return nil, err
		}
		problems, advice = append(problems, masked.Message), masked.Advice
	}
	if unanswered != nil && e.Counts.Trained > 0 {
		problems = append(problems, fmt.Sprintf("%s a conversation in which %s trains no word of any reply, first %s. The mask probably misses the replies' markers.",
			unanswered.samples("holds", "hold"), e.mask(), unanswered.first()))
	} else {
		unanswered = nil
	}
	f, err := e.union(ctx, masked, unanswered)
	if f != nil {
		f.Message, f.Advice = strings.Join(problems, " "), advice
	}
	return f, err
}

// explainMasked gives the finding about samples with no trained token its message and its advice.
func (e *Evidence) explainMasked(ctx context.Context, f *Finding) error {
	throughout := e.Counts.Trained == 0
	lengths, _ := e.examples.Lengths.Summary()
	longest, err := e.examples.Select(ctx, dataset.Range{Lo: lengths.Max, Hi: lengths.Max}, e.selection(e.withMark(everywhere(nothingTrained))), nil)
	if err != nil {
		return err
	}
	cause := "The template's response marker was probably not found."
	switch {
	case throughout && longest.Len() < e.examples.Len():
		cause = "It masks the whole dataset, so the chat template probably marks no replies."
		f.Advice = "Use a template that marks the replies, such as one with {% generation %} blocks for TRL, or correct the response marker. Then tokenize again."
	case longest.Len() > 0:
		cause = fmt.Sprintf("%s at the longest length, %d, so truncation probably cut off the response.", plural(longest.Len(), "is", "are"), lengths.Max)
		f.Advice = "Raise the limit on length, or drop these samples with --exclude all_masked."
	}
	_, err = f.saying("%s every label masked by %s, first %s, so no token there is trained on. %s", e.subject(f, "has", "have"), e.mask(), f.first(), cause)
	return err
}
