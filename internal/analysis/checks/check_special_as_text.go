package checks

import (
	"bytes"
	"context"
	"slices"

	"laltweb/internal/analysis"
	"laltweb/internal/chat"
	"laltweb/internal/vocab"
)

const (
	spellsSpecial mark = "spells a special token" // one that is not also HTML
	spellsHTML    mark = "spells <s> or </s>"
	spellsEither  mark = "spells either"
)

var specialAsText = Check{
	Code: "special_as_text", Severity: Warning,
	Advice:  "Append the token's id and not its name, or let the tokenizer recognize special tokens in the text.",
	inspect: inspectSpellings,
	judge: func(_ context.Context, e *Evidence) (*Finding, error) {
		if e.Data.Vocabulary == nil {
			return nil, CannotRun("needs --tokenizer")
		}
		m := spellsSpecial
		if 100*e.count(spellsHTML) > e.total(judgedSamples) {
			m = spellsEither
		}
		f := e.marked(m)
		if f == nil {
			return nil, nil
		}
		return f.saying("%s a special token's name in ordinary tokens, first %s in %s. It was tokenized as text, so the model does not see a separator or a marker there.",
			f.samples("spells", "spell"), e.shown(f.Examples[0].IDs...), f.first())
	},
}

// specialNames returns the names that ordinary tokens should not add up to.
func specialNames(p *pass) (names [][]byte) {
	// A separator that is plain text, such as a newline, is rightly part of other tokens.
	ids := slices.DeleteFunc(append([]int64{p.BOS}, analysis.EOSIDs(p.Tokenization)...), func(id int64) bool { return p.Vocabulary.Kind(id) != vocab.Special })
	if p.Chat != nil {
		ids = append(ids, p.Chat.MarkerTokens()...)
	}
	names = [][]byte{[]byte("<|endoftext|>")}
	for _, id := range ids {
		name := p.Vocabulary.Bytes(id)
		if len(bytes.TrimSpace(name)) > 0 && !slices.ContainsFunc(names, func(other []byte) bool { return bytes.Equal(name, other) }) {
			names = append(names, name)
		}
	}
	return names
}

func inspectSpellings(p *pass) inspector {
	special, html, either := p.marker(spellsSpecial), p.marker(spellsHTML), p.marker(spellsEither)
	if p.Vocabulary == nil {
		return inspector{}
	}
	names := specialNames(p)
	// A token that is a whole name is that token itself, though the tokenizer may not call it special.
	begins := func(id int64, name []byte) bool {
		piece := p.plainBytes(id)
		return chat.CanBegin(piece, name) && !bytes.Equal(piece, name)
	}
	p.counter.Watch(p.tokensWhere("begins a special token's name", func(id int64) bool {
		return slices.ContainsFunc(names, func(name []byte) bool { return begins(id, name) })
	}))
	plainBytes := p.plainBytes
	isHTML := func(name []byte) bool {
		if string(name) == "</s>" {
			return p.Chat == nil || !slices.Contains(p.Chat.MarkerTokens(), p.Vocabulary.AddedID("</s>"))
		}
		return string(name) == "<s>"
	}
	return inspector{sighting: func(w window, i, place int) {
		for _, name := range names {
			if !begins(int64(w.IDs[place]), name) {
				continue
			}
			n, kind := chat.Spell(name, w.IDs[place:w.Ends[i]], plainBytes), special
			if n == 0 {
				continue
			}
			if isHTML(name) {
				kind = html
			}
			kind.tokens(w, i, place, n)
			either.tokens(w, i, place, n)
		}
	}}
}

// plainBytes returns the bytes of an ordinary token, and nil for any other.
func (p *pass) plainBytes(id int64) []byte {
	if kind := p.Vocabulary.Kind(id); kind != vocab.Text && kind != vocab.Byte {
		return nil
	}
	return p.Vocabulary.Bytes(id)
}
