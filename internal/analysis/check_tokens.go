package analysis

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"laltweb/internal/dataset"
	"laltweb/internal/tensor"
	"laltweb/internal/vocab"
)

func idOutOfRange(_ context.Context, e *Evidence) (*Finding, error) {
	d, f := e.dataset, e.marked(outOfRange)
	switch {
	case f == nil && d.VocabSize == 0:
		return nil, cannotRun("no id is negative, but the upper bound needs --tokenizer or --vocab-size")
	case f == nil:
		return nil, nil
	}
	id, bounds := f.Examples[0].IDs[0], "any vocabulary"
	if d.VocabSize > 0 {
		bounds = fmt.Sprintf("the vocabulary of %d", d.VocabSize)
	}
	shard, _ := d.ShardOf(f.Examples[0].Sample)
	cause := "The tokenizer is probably not the one that wrote the data, or lacks its added tokens."
	switch dtype := d.Shards[shard].DType; {
	case id < 0 && (dtype == tensor.Int16 || dtype == tensor.Int8):
		cause = fmt.Sprintf("That is %d unsigned, so the ids probably overflowed %s.", id+1<<(8*dtype.Size()), dtype)
	case id == dataset.IgnoredLabel && dtype != tensor.Uint64:
		cause = "That marks an ignored label, so labels were probably written as ids."
	case !isDense(id):
		cause = "The bytes there are probably corrupt, or of another width."
	}
	return f.saying("%s an id outside %s, first %s in %s. %s", f.samples("holds", "hold"), bounds, e.Counts.Digits(id), f.first(), cause)
}

// shown returns ids in decimal, with their text if it is known.
func (e *Evidence) shown(ids []int64) string {
	digits := make([]string, len(ids))
	var text string
	for i, id := range ids {
		piece, _ := e.Counts.Piece(id)
		digits[i], text = e.Counts.Digits(id), text+piece
	}
	if text == "" {
		return "[" + strings.Join(digits, " ") + "]"
	}
	return fmt.Sprintf("[%s] (%q)", strings.Join(digits, " "), text)
}

func repeatedRuns(_ context.Context, e *Evidence) (*Finding, error) {
	f := e.marked(repeatedRun)
	if f == nil {
		return nil, nil
	}
	span, cause := f.Examples[0].IDs, "Such runs come from scraped junk or a generator in a loop, and can make the loss spike."
	if len(span) == 1 && e.dataset.Pad == vocab.None {
		cause += " If the id is padding, name it with --pad."
	}
	return f.saying("%s a span %d times running or more, first %s in %s. %s", f.samples("repeats", "repeat"), runCopies, e.shown(span), f.first(), cause)
}

func specialAsText(_ context.Context, e *Evidence) (*Finding, error) {
	if e.dataset.Vocabulary == nil {
		return nil, cannotRun("needs --tokenizer")
	}
	m := spellsSeparator
	if 100*e.sum(func(s *summary) int64 { return s.Marks[spellsHTML].Count }) > e.sum(func(s *summary) int64 { return s.Samples }) {
		m = spellsEither
	}
	f := e.marked(m)
	if f == nil {
		return nil, nil
	}
	return f.saying("%s a separator's name in ordinary tokens, first %s in %s. The separator was tokenized as text, so the model does not see it as one.",
		f.samples("spells", "spell"), e.shown(f.Examples[0].IDs), f.first())
}

func byteFallback(_ context.Context, e *Evidence) (*Finding, error) {
	v, framing := e.dataset.Vocabulary, specialsOf(e.dataset.Tokenization)
	if v == nil {
		return nil, cannotRun("needs --tokenizer")
	}
	limits := [len(fallbackKinds)]struct {
		percent int64
		name    string
	}{{10, "byte fallback"}, {1, "<unk>"}}
	f, tokens := &Finding{}, e.sum(func(s *summary) int64 { return s.Tokens })
	var over []vocab.Kind
	var shares []string
	var firsts examples
	for k, limit := range limits {
		count := e.sum(func(s *summary) int64 { return s.Fallbacks[k].Tokens })
		if 100*count <= limit.percent*tokens {
			continue
		}
		var ofKind examples
		for shard := range e.shards {
			ofKind.extend(e.shards[shard].Fallbacks[k].Examples, e.dataset.FirstSample(shard))
		}
		firsts.add(ofKind...)
		f.Count += count
		over = append(over, fallbackKinds[k])
		shares = append(shares, fmt.Sprintf("%s of tokens (%s) are %s", percent(count, tokens), number(count), limit.name))
	}
	if over == nil {
		return nil, nil
	}
	f.Examples = firsts
	f.selects = func(ctx context.Context, progress *dataset.Progress) (*dataset.Selection, error) {
		matches := func(id int64) bool { return slices.Contains(over, v.Kind(id)) && !framing.isSpecial(int32(id)) }
		selected, _, err := e.holding(ctx, matches, progress)
		return selected, err
	}
	return f.saying("%s, first in %s. The tokenizer fits the text badly.", strings.Join(shares, " and "), f.first())
}

func mostlyPadding(_ context.Context, e *Evidence) (*Finding, error) {
	if e.dataset.Pad == vocab.None && !slices.ContainsFunc(e.dataset.Shards, func(s *dataset.Shard) bool { return s.Attention.Source != nil }) {
		return nil, cannotRun("needs an attention mask or --pad")
	}
	padding, tokens := e.sum(func(s *summary) int64 { return s.Padding }), e.sum(func(s *summary) int64 { return s.Tokens })
	if 4*padding <= tokens {
		return nil, nil
	}
	f := e.marked(padded)
	f.Count = padding
	return f.saying("%s of tokens (%s) are padding, first in %s. Samples were padded to a fixed length, which wastes that share of training. "+
		"--strip-padding shows the real lengths.", percent(padding, tokens), number(padding), f.first())
}
