package vocab

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// A normalizer is one step that a tokenizer applies to text before cutting it.
type normalizer func(string) string

// Normalize applies the tokenizer's Unicode normalization, case folding and
// accent stripping to a search query. Spaces stay as typed, and so do the names
// of special tokens, which a tokenizer takes out first.
func (v *Vocabulary) Normalize(query string) string {
	normal := query
	for _, step := range v.normalizers {
		normal = step(normal)
	}
	if normal == query {
		return query
	}
	for _, t := range v.tokens {
		if t.kind != Special && t.kind != Unknown || t.length == 0 {
			continue
		}
		name := string(v.bytesOf(t))
		if before, after, found := strings.Cut(query, name); found {
			return v.Normalize(before) + name + v.Normalize(after)
		}
	}
	return normal
}

// normalizersOf reads the normalizer of a tokenizer.json.
func normalizersOf(c *component) []normalizer {
	var steps []normalizer
	for _, step := range c.flatten() {
		switch step.Type {
		case "NFC":
			steps = append(steps, norm.NFC.String)
		case "NFD":
			steps = append(steps, norm.NFD.String)
		case "NFKC", "Precompiled": // The second is SentencePiece's table, built from the first.
			steps = append(steps, norm.NFKC.String)
		case "NFKD":
			steps = append(steps, norm.NFKD.String)
		case "Lowercase":
			steps = append(steps, strings.ToLower)
		case "StripAccents":
			steps = append(steps, without(unicode.M))
		case "BertNormalizer":
			if valueOr(step.StripAccents, step.Lowercase) {
				steps = append(steps, norm.NFD.String, without(unicode.Mn))
			}
			if step.Lowercase {
				steps = append(steps, strings.ToLower)
			}
		}
	}
	return steps
}

func without(class *unicode.RangeTable) normalizer {
	return func(text string) string {
		return strings.Map(func(r rune) rune {
			if unicode.Is(class, r) {
				return -1
			}
			return r
		}, text)
	}
}
