package leaks

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strings"

	"laltweb/internal/analysis"
	"laltweb/internal/chat"
	"laltweb/internal/dataset"
)

const (
	// maxShownBytes and maxShownTokens bound the text that is shown of an item.
	maxShownBytes  = 4000
	maxShownTokens = 1000
	// itemTokensAtOnce is how many tokens of a dataset's items are read together.
	itemTokensAtOnce = 1 << 19
)

// Items are what is looked for. Each has parts, which are judged one by one.
type Items interface {
	Len() int64
	// Index returns the line, row or sample that holds an item.
	Index(item int64) int64
	// Text returns the start of one of an item's parts.
	Text(item int64, part int) (Excerpt, error)
	// maxWords is about the most words that all items can have.
	maxWords() int64
	// read calls visit with the words of each item's parts, from first on, until
	// visit returns false. It may refuse an item that is longer than limit.
	read(ctx context.Context, first, limit int64, visit func(parts [][]word) bool) error
}

// Texts are the items of a benchmark, each a list of fields.
type Texts [][]string

// Len returns the number of items.
func (t Texts) Len() int64 { return int64(len(t)) }

// Index returns item.
func (t Texts) Index(item int64) int64 { return item }

// Text returns the start of a field.
func (t Texts) Text(item int64, part int) (Excerpt, error) { return clip(t[item][part], false), nil }

// An Excerpt is the start of a text. If that is not all of it, it ends in an ellipsis.
type Excerpt struct {
	Text      string `json:"text"`
	Truncated bool   `json:"truncated"`
}

// clip cuts a text that is too long, or was cut already.
func clip(text string, wasCut bool) Excerpt {
	const ellipsis = "…"
	truncated := wasCut || len(text) > maxShownBytes
	if truncated {
		text = text[:min(len(text), maxShownBytes-len(ellipsis))] + ellipsis
	}
	return Excerpt{strings.ToValidUTF8(text, ""), truncated}
}

func (t Texts) maxWords() (words int64) {
	for _, fields := range t {
		for _, text := range fields {
			words += int64(len(text))/3 + 1
		}
	}
	return words
}

func (t Texts) read(ctx context.Context, first, _ int64, visit func([][]word) bool) error {
	var s splitter
	var parts [][]word
	for _, fields := range t[first:] {
		s.words, parts = s.words[:0], parts[:0]
		for _, text := range fields {
			before := len(s.words)
			for _, r := range text {
				s.addCharacter(r, 0, 0)
			}
			s.finish()
			parts = append(parts, s.words[before:])
		}
		if ctx.Err() != nil || !visit(parts) {
			break
		}
	}
	return ctx.Err()
}

// samples are the items of a dataset: its samples, or the examples in its packed rows.
type samples struct {
	rows, examples *dataset.Dataset
	// byIDs says that the ids are compared, and not the words.
	byIDs bool
}

// ItemsOf returns the items of other, to be looked for in d.
func ItemsOf(other, d *dataset.Dataset) Items {
	return &samples{rows: other, examples: other.Unpacked(), byIDs: other.Vocabulary == nil || d.Vocabulary == nil}
}

func (s *samples) Len() int64 { return s.examples.Len() }

func (s *samples) maxWords() int64 { return s.examples.Tokens() }

func (s *samples) Index(item int64) int64 {
	row, _ := s.rows.RowOfExample(s.examples, item)
	return row
}

func (s *samples) Text(item int64, part int) (Excerpt, error) {
	read := []dataset.Sample{s.examples.Find(item, 0, math.MaxInt64)}
	if s.examples.Chat == nil && !read[0].Shard.MarksPadding() {
		read[0] = s.examples.Find(item, 0, maxShownTokens+1)
	}
	var reader dataset.Reader
	if err := cmp.Or(reader.Read(read, dataset.Extras{Attention: true}), reader.Check()); err != nil {
		return Excerpt{}, err
	}
	ids := s.partsOf(&read[0])[part]
	isCut := len(ids) > maxShownTokens
	ids = ids[:min(len(ids), maxShownTokens)]
	if v := s.examples.Vocabulary; v != nil {
		return clip(string(v.AppendText(nil, ids, true)), isCut), nil
	}
	return clip(strings.Trim(fmt.Sprint(ids), "[]"), isCut), nil
}

// partsOf returns what the user and the assistant say in a conversation, or else the whole sample less its padding.
func (s *samples) partsOf(sample *dataset.Sample) (parts [][]int64) {
	ids := sample.Tokens
	turns, content := analysis.AppendTurns(nil, &s.examples.Tokenization, ids, nil, sample.Attention, dataset.Span{End: int64(len(ids))})
	for _, turn := range turns {
		if turn.Role == chat.User || turn.Role == chat.Assistant {
			parts = append(parts, ids[turn.Body:turn.BodyEnd])
		}
	}
	if parts == nil {
		return [][]int64{ids[content.Start:content.End]}
	}
	return parts
}

func (s *samples) read(ctx context.Context, first, limit int64, visit func([][]word) bool) error {
	var (
		split  splitter
		reader dataset.Reader
		batch  []dataset.Sample
		ids    []int32
		parts  [][]word
	)
	if !s.byIDs {
		split.lexicon = newLexicon(s.examples.Vocabulary)
	}
	for next := first; next < s.Len(); {
		batch = batch[:0]
		for tokens := int64(0); next < s.Len() && tokens < itemTokensAtOnce; next++ {
			sample := s.examples.Find(next, 0, math.MaxInt64)
			if sample.Length > limit {
				return analysis.Unanswerable(fmt.Sprintf("sample %d of the other set has %d tokens, too many to index; raise --memory", s.Index(next), sample.Length))
			}
			batch, tokens = append(batch, sample), tokens+sample.Length+32
		}
		if err := cmp.Or(ctx.Err(), reader.Read(batch, dataset.Extras{Attention: true}), reader.Check()); err != nil {
			return err
		}
		for i := range batch {
			split.words, parts = split.words[:0], parts[:0]
			for _, part := range s.partsOf(&batch[i]) {
				ids = ids[:0]
				for _, id := range part {
					ids = append(ids, dataset.Surrogate32(id))
				}
				before := len(split.words)
				split.addTokens(ids, 0)
				split.finish()
				parts = append(parts, split.words[before:])
			}
			if !visit(parts) {
				return nil
			}
		}
	}
	return nil
}
