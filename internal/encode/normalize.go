package encode

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/rivo/uniseg"

	"laltweb/internal/vocab"
)

// A normalizer is one step that rewrites text before it is cut into words.
type normalizer func(text string, at position) string

// maxStretch bounds how much longer normalization makes a text. NFKC can make a character 11 times as long.
const maxStretch, freeStretchBytes = 32, 1 << 10

func (e *Encoder) normalize(text string, at position) (string, error) {
	limit := maxStretch*len(text) + freeStretchBytes
	for _, step := range e.normalizers {
		if text = step(text, at); len(text) > limit {
			return "", vocab.CannotEncode(fmt.Sprintf("its normalizer makes text over %d times as long", maxStretch))
		}
	}
	return text, nil
}

func newNormalizers(p *vocab.Pipeline) (steps []normalizer, err error) {
	for _, step := range p.Normalizers {
		first, err := newNormalizer(&step, &p.Model)
		if first != nil {
			steps = append(steps, first)
		}
		rules := step.CharacterRules()
		for _, rule := range rules {
			steps = append(steps, anywhere(rule))
		}
		if err != nil {
			return nil, fmt.Errorf("in its normalizer %s, %w", step.Type, err)
		} else if first == nil && rules == nil {
			return nil, fmt.Errorf("its normalizer %.40q is not implemented", step.Type)
		}
	}
	return steps, nil
}

func anywhere(rule func(string) string) normalizer {
	return func(text string, _ position) string { return rule(text) }
}

// newNormalizer returns what a step does before its [vocab.Step.CharacterRules], or nil.
func newNormalizer(step *vocab.Step, model *vocab.Model) (normalizer, error) {
	switch step.Type {
	case vocab.SentencePieceNormalizer:
		return newSentencePieceNormalizer(step, model)
	case "Precompiled":
		rule, err := vocab.ParseCharsMap(step.CharsMap)
		return anywhere(func(text string) string { return applyByGrapheme(rule, text) }), err
	case "Replace":
		return newReplacer(step)
	case "Prepend":
		return prepending(step.Prepend), nil
	case "Strip":
		return stripping(step.StripLeft, step.StripRight), nil
	case "BertNormalizer":
		return anywhere(func(text string) string { return cleanForBERT(text, step.CleanText, step.SplitChinese) }), nil
	case "Nmt":
		return anywhere(func(text string) string { return strings.Map(cleanForNMT, text) }), nil
	case "ByteLevel":
		return anywhere(spellBytes), nil
	}
	return nil, nil
}

func newReplacer(step *vocab.Step) (normalizer, error) {
	const maxContentBytes = 64
	if len(step.Content) > maxContentBytes {
		return nil, fmt.Errorf("the content is longer than the limit of %d bytes", maxContentBytes)
	}
	find, err := newFinder(step.Pattern)
	return func(text string, _ position) string {
		var out strings.Builder
		out.Grow(len(text) + len(text)/2)
		for text != "" {
			start, end := find(text)
			if out.WriteString(text[:start]); start < end {
				out.WriteString(step.Content)
			}
			text = text[end:]
		}
		return out.String()
	}, err
}

func prepending(prefix string) normalizer {
	return func(text string, at position) string {
		if text == "" || at == resuming {
			return text
		}
		return prefix + text
	}
}

func stripping(left, right bool) normalizer {
	return func(text string, at position) string {
		if left && at != resuming {
			text = strings.TrimLeftFunc(text, unicode.IsSpace)
		}
		if right && at != resuming {
			text = strings.TrimRightFunc(text, unicode.IsSpace)
		}
		return text
	}
}

// applyByGrapheme applies SentencePiece's rule as the tokenizers library does. A short
// grapheme is replaced whole by the first key that it starts with; others go a character at a time.
func applyByGrapheme(rule vocab.CharsMap, text string) string {
	const longGrapheme = 6
	out := make([]byte, 0, len(text))
	for state := -1; text != ""; {
		var grapheme string
		grapheme, text, _, state = uniseg.FirstGraphemeClusterInString(text, state)
		if replacement, n := rule.Shortest(grapheme); n > 0 && len(grapheme) < longGrapheme {
			out = append(out, replacement...)
			continue
		}
		for character := range strings.SplitSeq(grapheme, "") {
			if replacement, n := rule.Shortest(character); n > 0 {
				out = append(out, replacement...)
			} else {
				out = append(out, character...)
			}
		}
	}
	return string(out)
}
