package checks

import (
	"context"
	"slices"
	"strings"

	"laltweb/internal/analysis"
	"laltweb/internal/chat"
	"laltweb/internal/dataset"
)

const (
	broken mark = "broken turns"
	// brokenOrTail also has the samples that end a turn and open none.
	brokenOrTail mark = "broken turns, or a tail"
)

// The ways in which a conversation is broken. Each is also a phrase of the message.
const (
	startsInside figure = "a start inside a turn"
	endsInside   figure = "an end inside a turn"
	noReply      figure = "no reply"
	emptyReply   figure = "an empty reply"
	tails        figure = "nothing but the end of a turn"
)

var brokenTurns = Check{
	Code: "broken_turns", Severity: Warning,
	Advice:  "Drop or shorten long conversations by whole turns before tokenizing, and drop those with no reply. Or export with --exclude broken_turns.",
	inspect: inspectTurns, judge: judgeTurns,
}

func inspectTurns(p *pass) inspector {
	samples, withTails, spelled := p.marker(broken), p.marker(brokenOrTail), p.marker(spellsSpecial)
	return inspector{conversation: func(x *example) {
		if spelled.has(x.sample) {
			return // Its markers are text, which special_as_text reports.
		}
		how, at := p.howBroken(x)
		if how == "" {
			return
		}
		*p.figure(how)++
		withTails.at(x.sample, int64(at.start), int64(at.end))
		if how != tails {
			samples.at(x.sample, int64(at.start), int64(at.end))
			x.outline.isCut = true // It lacks a separator for this reason, if it does.
		}
	}}
}

// howBroken returns the first thing that is wrong with a conversation's turns, or "", and where.
func (p *pass) howBroken(x *example) (how figure, at stretch) {
	head, isWhole := x.content, !x.outline.isCut
	if len(x.turns) > 0 {
		head.end = x.turns[0].Start
	}
	hasBOS := head.start < head.end && int64(x.ids[head.start]) == p.bos
	for head.start < head.end && int64(x.ids[head.start]) == p.bos {
		head.start++
	}
	ids := x.ids[head.start:max(head.start, head.end)]
	if len(x.turns) == 0 {
		if end := chat.IndexEnd(p.Chat, ids); isWhole && !hasBOS && end >= 0 && !p.endsPlainText(ids[end:]) {
			return tails, x.content
		}
		return "", at
	}
	// A template may put words of its own between BOS and the first turn.
	if isWhole && (chat.IndexEnd(p.Chat, ids) >= 0 || !hasBOS && chat.HasWord(p.Chat, ids)) {
		return startsInside, head
	}
	replies := 0
	for _, turn := range x.turns {
		if turn.Role != chat.Assistant {
			continue
		}
		if replies++; turn.Ended && !slices.ContainsFunc(x.ids[turn.Body:turn.BodyEnd], func(id int32) bool { return !p.Chat.IsBlank(int64(id)) }) {
			return emptyReply, stretch{turn.Start, turn.End}
		}
	}
	last := x.turns[len(x.turns)-1]
	switch at = (stretch{min(last.Start, last.End-1), last.End}); {
	case !isWhole, !last.Ended && p.endsInLabels(x):
	case !last.Ended, endIsPadding(x), !p.Chat.IsWord(int64(x.ids[last.BodyEnd])) && chat.HasWord(p.Chat, x.ids[last.BodyEnd:last.End]):
		return endsInside, at
	case replies == 0:
		return noReply, at
	}
	return "", at
}

// endIsPadding reports whether what seems to end the last reply is the first of the
// padding: it is masked like the rest, though the same id is trained after an earlier reply.
func endIsPadding(x *example) bool {
	last := x.turns[len(x.turns)-1]
	end := last.BodyEnd
	if x.marksPadding || last.Role != chat.Assistant || end+1 >= len(x.ids) || x.ids[end+1] != x.ids[end] {
		return false
	}
	return !x.isTrained(end) && x.isTrained(end-1) && !x.agreement.isShifted() && slices.ContainsFunc(x.turns, func(turn chat.Turn) bool {
		return turn.Role == chat.Assistant && turn.Ended && x.ids[turn.BodyEnd] == x.ids[end] && x.isTrained(turn.BodyEnd)
	})
}

// endsInLabels reports whether the last turn's end is only in the labels, as
// where a writer shifts them by dropping the last id and the first label.
func (p *pass) endsInLabels(x *example) bool {
	return x.labels != nil && x.agreement.isShifted() && chat.IndexEnd(p.Chat, x.labels[x.content.end-1:x.content.end]) == 0
}

// endsPlainText reports whether a sample's last tokens are just an EOS, under a
// tokenizer that gives a plain document no BOS to tell it from the end of a turn.
func (p *pass) endsPlainText(last []int32) bool {
	id := int64(last[0])
	return len(last) == 1 && p.isEOS(id) && (p.bos == absent || id == p.bos || id == p.pad)
}

func judgeTurns(_ context.Context, e *Evidence) (*Finding, error) {
	if err := e.needTurns(); err != nil || e.Data.Chat == nil {
		return nil, err
	}
	if n := e.total(overlong); n > 0 {
		e.assume("%s not searched for turns, being longer than %s tokens", plural(n, "sample is", "samples are"), number(analysis.MaxWholeSample))
	}
	if e.Data.Len() > 0 && e.total(conversations) == 0 && e.count(spellsSpecial) == 0 {
		return nil, CannotRun("no sample has a turn of the chat template " + e.Data.Chat.Name + "; check --chat-template")
	}
	if e.holdsPrompts() {
		e.assume("a column of prompts, which need no reply")
		return nil, nil
	}
	// Plain documents may end as a turn does. Many such samples are a second source, and a few are pieces of conversations.
	m, ways := broken, []figure{startsInside, endsInside, noReply, emptyReply}
	if 3*e.total(tails) <= e.total(conversations) {
		m, ways = brokenOrTail, append(ways, tails)
	}
	f := e.marked(m)
	if f == nil {
		return nil, nil
	}
	var counts []string
	for _, how := range ways {
		if n := e.total(how); n > 0 {
			counts = append(counts, number(n)+" with "+string(how))
		}
	}
	cause := "Truncation or packing probably cut them."
	if e.total(noReply)+e.total(emptyReply) == e.count(m) {
		cause = "The source probably lacked those replies."
	}
	return f.saying("%s a broken conversation, first %s: %s. %s", f.samples("holds", "hold"), f.first(), strings.Join(counts, ", "), cause)
}

// holdsPrompts reports whether the samples are a table's column of prompts alone.
func (e *Evidence) holdsPrompts() bool {
	return e.Data.MaskName() == "" && slices.ContainsFunc(e.Data.Shards, func(s *dataset.Shard) bool {
		return len(s.Lists) > 0 && strings.Contains(s.Lists[0].Name, "prompt")
	})
}
