package encode

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"laltweb/internal/vocab"
)

// A preTokenizer is one step that cuts words into smaller ones, or respells them.
type preTokenizer struct {
	// append appends what becomes of a word. No word is empty.
	append func(words []string, word string, at position) []string
	// drops is set if it may drop characters.
	drops bool
}

// The classes of character in the tokenizers library's fixed steps.
const (
	punctuation = "[\\p{P}!-/:-@\\[-`{-~]"
	// wordCharacters is [isWordCharacter], for use inside brackets.
	wordCharacters = `\p{L}\p{M}\p{Nd}\p{Nl}\p{Pc}\x{200C}\x{200D}\x{24B6}-\x{24E9}\x{1F130}-\x{1F149}\x{1F150}-\x{1F169}\x{1F170}-\x{1F189}`
)

// maxPreTokenizers bounds the work that a file can ask for.
const maxPreTokenizers = 16

func newPreTokenizers(steps []vocab.Step) (compiled []preTokenizer, err error) {
	if len(steps) > maxPreTokenizers {
		return nil, fmt.Errorf("its pre-tokenizer has %d steps, over the limit of %d", len(steps), maxPreTokenizers)
	}
	for i, step := range steps {
		respells := step.Type == "ByteLevel" || step.Type == "Metaspace"
		if respells && slices.ContainsFunc(steps[:i], func(earlier vocab.Step) bool { return earlier.Type == step.Type }) {
			return nil, fmt.Errorf("a second %s pre-tokenizer is not implemented", step.Type)
		}
		var p preTokenizer
		if respells {
			p, err = newRespeller(&step)
			compiled = append(compiled, p)
		} else if splits := asSplits(&step); splits == nil {
			return nil, fmt.Errorf("its pre-tokenizer %.40q is not implemented", step.Type)
		} else {
			compiled, err = appendSplitters(compiled, splits)
		}
		if err != nil {
			return nil, fmt.Errorf("in its pre-tokenizer %s, %w", step.Type, err)
		}
	}
	return compiled, nil
}

// asSplits returns the Split steps that do what step does, or nil.
func asSplits(step *vocab.Step) []vocab.Step {
	split := func(regex, behavior string) vocab.Step {
		return vocab.Step{Pattern: vocab.Pattern{Regex: regex}, Behavior: behavior}
	}
	switch step.Type {
	case "Split":
		return []vocab.Step{*step}
	case "CharDelimiterSplit":
		return []vocab.Step{{Pattern: vocab.Pattern{String: step.Delimiter}, Behavior: "Removed"}}
	case "Whitespace":
		return []vocab.Step{split(`\s+`, "Removed"), split(`[`+wordCharacters+`]+`, "Isolated")}
	case "WhitespaceSplit":
		return []vocab.Step{split(`\s+`, "Removed")}
	case "BertPreTokenizer":
		return []vocab.Step{split(`\s+`, "Removed"), split(punctuation, "Isolated")}
	case "Punctuation":
		return []vocab.Step{split(punctuation, cmp.Or(step.Behavior, "Isolated"))}
	case "Digits":
		if step.IndividualDigits {
			return []vocab.Step{split(`\p{N}`, "Isolated")}
		}
		return []vocab.Step{split(`\p{N}+`, "Isolated")}
	}
	return nil
}

func appendSplitters(compiled []preTokenizer, splits []vocab.Step) ([]preTokenizer, error) {
	for _, step := range splits {
		s, err := newSplitter(step.Pattern, step.Behavior, step.Invert)
		if err != nil {
			return nil, err
		}
		compiled = append(compiled, preTokenizer{s.append, s.removes})
	}
	return compiled, nil
}

func newRespeller(step *vocab.Step) (preTokenizer, error) {
	if step.Type == "ByteLevel" {
		return newByteLevel(step)
	}
	return newMetaspace(step)
}

// newMetaspace spells spaces as a visible character, may put one in front, and may start a word at each.
func newMetaspace(step *vocab.Step) (preTokenizer, error) {
	space, scheme := cmp.Or(step.Replacement, metaspace), cmp.Or(step.PrependScheme, "always")
	if utf8.RuneCountInString(space) != 1 {
		return preTokenizer{}, fmt.Errorf("the replacement %.40q is not one character", space)
	}
	if !vocab.ValueOr(step.AddPrefixSpace, true) {
		scheme = "never"
	}
	splits := vocab.ValueOr(step.Split, true)
	splitter, err := newSplitter(vocab.Pattern{String: space}, "MergedWithNext", false)
	return preTokenizer{append: func(words []string, word string, at position) []string {
		word = strings.ReplaceAll(word, " ", space)
		if prepends := scheme == "always" && at != resuming || scheme == "first" && at == atStart; prepends && !strings.HasPrefix(word, space) {
			word = space + word
		}
		if splits {
			return splitter.append(words, word, at)
		}
		return append(words, word)
	}}, err
}
