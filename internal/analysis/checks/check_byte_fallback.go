package checks

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"

	"laltweb/internal/dataset"
	"laltweb/internal/vocab"
)

// A fallback is a kind of token that stands for text which the vocabulary lacks.
type fallback struct {
	kind vocab.Kind
	// name is also that of its figure, and of the mark on the first samples that hold one.
	name         string
	limitPercent int64
}

var fallbacks = []fallback{{vocab.Byte, "byte fallback", 10}, {vocab.Unknown, "<unk>", 1}}

func (f fallback) matches(v *vocab.Vocabulary, framing *specials, id int64) bool {
	return v.Kind(id) == f.kind && !framing.isSpecial(id)
}

var byteFallback = Check{
	Code: "byte_fallback", Severity: Warning, Advice: "Use a tokenizer that was trained on such text.",
	inspect: func(p *pass) inspector {
		if p.Vocabulary == nil {
			return inspector{}
		}
		countBytes, countUnknown := fallbacks[0].counter(p), fallbacks[1].counter(p)
		return inspector{block: func(b *dataset.Block) {
			countBytes(b)
			countUnknown(b)
		}}
	},
	judge: judgeFallbacks,
}

// counter returns what takes each block's fallback tokens from the counts. It
// looks at the tokens themselves only for examples, and to leave out what is not judged.
func (f fallback) counter(p *pass) func(*dataset.Block) {
	matches := func(id int32) bool { return f.matches(p.Vocabulary, &p.specials, int64(id)) }
	ids := p.tokensWhere(f.name, func(id int64) bool { return matches(int32(id)) })
	holders, tokens := p.marker(mark(f.name)), p.figure(figure(f.name))
	var before int64
	return func(b *dataset.Block) {
		if b.First == p.first && b.Offset == 0 {
			before = 0 // The counter starts each part afresh.
		}
		sum := p.counter.Sum(ids)
		if sum == before {
			return
		}
		*tokens, before = *tokens+sum-before, sum
		for i := 0; i < b.Len() && (p.unjudged != nil || len(holders.examples) < maxExamples); i++ {
			if !p.judges(b.First + int64(i)) {
				*tokens -= int64(len(b.Sample(i)) - len(slices.DeleteFunc(slices.Clone(b.Sample(i)), matches)))
			} else if at := slices.IndexFunc(b.Sample(i), matches); at >= 0 {
				holders.tokens(window{b, b.Exact}, i, int(b.Starts[i])+at, 1)
			}
		}
	}
}

func judgeFallbacks(_ context.Context, e *Evidence) (*Finding, error) {
	v, framing := e.Data.Vocabulary, specialsOf(e.Data.Tokenization)
	if v == nil {
		return nil, CannotRun("needs --tokenizer")
	}
	f, tokens := &Finding{}, e.total(judgedTokens)
	var over []fallback
	var shares []string
	var firsts examples
	for _, kind := range fallbacks {
		// SentencePiece has only bytes for line breaks and tabs, so those say nothing of how it fits.
		count, layout := e.total(figure(kind.name)), int64(0)
		for _, id := range e.usedIDs(func(id int64) bool { return kind.matches(v, &framing, id) && bytes.ContainsAny(v.Bytes(id), "\n\r\t") }) {
			layout += e.Counts.Of(id)
		}
		if 100*(count-layout) > kind.limitPercent*tokens {
			firsts.add(e.marked(mark(kind.name)).Examples...)
			f.Count, over = f.Count+count, append(over, kind)
			shares = append(shares, fmt.Sprintf("%s of tokens (%s) are %s", percent(count, tokens), number(count), kind.name))
		}
	}
	if over == nil {
		return nil, nil
	}
	matches := func(id int64) bool {
		return slices.ContainsFunc(over, func(kind fallback) bool { return kind.matches(v, &framing, id) })
	}
	f.Examples, f.TokenIDs, f.Locate = firsts, e.usedIDs(matches), e.locateIDs(matches)
	f.Select = func(ctx context.Context, progress *dataset.Progress) (*dataset.Selection, error) {
		all, err := e.holders(ctx, matches, progress)
		if err != nil {
			return nil, err
		}
		return all.Select(ctx, nil)
	}
	return f.saying("%s, first in %s. The tokenizer fits the text badly.", strings.Join(shares, " and "), f.first())
}
