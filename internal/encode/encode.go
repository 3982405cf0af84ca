// Package encode turns text into token ids: exactly those that the tokenizer's
// own library gives, or an error that names the step which is not implemented.
//
// Text goes through the stages of a [vocab.Pipeline]. Added tokens are taken out,
// the rest is normalized and cut into words, and a model encodes each word.
package encode

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"unicode/utf8"

	"laltweb/internal/vocab"
)

// An Encoder is safe for concurrent use.
type Encoder struct {
	vocabulary *vocab.Vocabulary
	// rawAdded are looked for before normalization, and normalAdded after it.
	rawAdded, normalAdded *addedTokens
	// literal has the ids that are found as they are spelled, and not by the model.
	literal       map[int64]bool
	normalizers   []normalizer
	preTokenizers []preTokenizer
	model         model
	workspaces    sync.Pool
}

// A position says where in its text a stretch begins, which decides whether a space is put before it.
type position int

const (
	inside position = iota
	atStart
	// resuming is the start of text that was decoded from the middle of a sample. It has its dummy space already, if any.
	resuming
)

// For returns v's encoder. The first call reads the tokenizer's files again.
// If laltweb lacks one of its steps, the error wraps a [vocab.CannotEncode].
func For(v *vocab.Vocabulary) (*Encoder, error) {
	return vocab.Derived(v, func(v *vocab.Vocabulary) (*Encoder, error) {
		pipeline, err := v.Pipeline()
		if err != nil {
			return nil, err
		}
		e, err := compile(v, pipeline)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", v.Name, vocab.CannotEncode(err.Error()))
		}
		return e, nil
	})
}

func compile(v *vocab.Vocabulary, p *vocab.Pipeline) (_ *Encoder, err error) {
	e := &Encoder{vocabulary: v, literal: map[int64]bool{}}
	e.workspaces.New = func() any { return newWorkspace() }
	for _, piece := range p.Model.Pieces {
		if piece.Type == vocab.UserDefinedPiece {
			e.literal[piece.ID] = true
		}
	}
	var normalizerErr, preTokenizerErr, modelErr error
	e.normalizers, normalizerErr = newNormalizers(p)
	e.preTokenizers, preTokenizerErr = newPreTokenizers(p.PreTokenizers)
	e.model, modelErr = newModel(&p.Model)
	if err := errors.Join(normalizerErr, preTokenizerErr, modelErr); err != nil {
		return nil, errors.New(strings.ReplaceAll(err.Error(), "\n", "; "))
	}
	var raw, normal []vocab.AddedToken
	for _, token := range p.Added {
		if e.literal[token.ID] = true; !token.Normalized {
			raw = append(raw, token)
			continue
		}
		if token.Content, err = e.normalize(token.Content, atStart); err != nil {
			return nil, err
		}
		normal = append(normal, token)
	}
	e.rawAdded, e.normalAdded = newAddedTokens(raw), newAddedTokens(normal)
	return e, nil
}

// Vocabulary returns the tokenizer's table, which decodes the ids.
func (e *Encoder) Vocabulary() *vocab.Vocabulary { return e.vocabulary }

// Append appends the ids of text, which must be UTF-8. It adds no BOS or EOS.
// It fails on a character that the tokenizer has no token for, not even an unknown one.
func (e *Encoder) Append(ids []int64, text string) ([]int64, error) {
	if !utf8.ValidString(text) {
		return ids, errors.New("the text is not valid UTF-8")
	}
	w := e.borrow(ids)
	e.rawAdded.split(w, text, atStart, func(text string, at position) {
		normal, at := e.normalizeIn(w, text, at)
		e.normalAdded.split(w, normal, at, func(text string, at position) { e.encodeNormal(w, text, at) })
	})
	return e.giveBack(w)
}

// appendResumed encodes text that was decoded from ordinary tokens. It adds no dummy space, and finds no added tokens.
func (e *Encoder) appendResumed(ids []int64, text string) ([]int64, error) {
	w := e.borrow(ids)
	normal, at := e.normalizeIn(w, text, resuming)
	e.encodeNormal(w, normal, at)
	return e.giveBack(w)
}

// normalizeIn also returns the position of the result, which is inside the text if its first character is dropped.
func (e *Encoder) normalizeIn(w *workspace, text string, at position) (string, position) {
	normal, err := e.normalize(text, at)
	w.fail(err)
	_, size := utf8.DecodeRuneInString(text)
	if first, _ := e.normalize(text[:size], at); first == "" {
		return normal, inside
	}
	return normal, at
}

func (e *Encoder) encodeNormal(w *workspace, text string, at position) {
	if text == "" {
		return
	}
	w.words = append(w.words[:0], text)
	words, spare := w.words, w.spare
	for _, cut := range e.preTokenizers {
		spare = spare[:0]
		wordAt := at
		for _, word := range words {
			spare, wordAt = cut.append(spare, word, wordAt), inside
		}
		if cut.drops && (len(spare) == 0 || !strings.HasPrefix(words[0], spare[0])) {
			at = inside
		}
		if words, spare = spare, words; len(words) == 0 {
			break
		}
	}
	for _, word := range words {
		e.model.encode(w, word)
	}
	w.words, w.spare = words, spare
}
