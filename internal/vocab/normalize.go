package vocab

import (
	"fmt"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// A normalizer is one step that a tokenizer applies to text before cutting it.
type normalizer func(string) string

// maxQueryBytes is where a normalized query is cut. No real rule stretches one that far.
const maxQueryBytes = 1 << 13

// Normalize rewrites a search query as the tokenizer rewrote the text: Unicode
// normalization, case folding and accent stripping. Spaces stay as typed, and so
// do special and added tokens, which a tokenizer takes out first.
func (v *Vocabulary) Normalize(query string) string {
	if len(v.normalizers) == 0 {
		return query
	}
	var normal strings.Builder
	for query != "" {
		plain, literal, rest := v.cutLiteral(query)
		for _, step := range v.normalizers {
			plain = step(plain)
		}
		normal.WriteString(plain + literal)
		query = rest
	}
	return normal.String()[:min(normal.Len(), maxQueryBytes)]
}

// cutLiteral cuts text around its first literal, the longest of those that start there.
func (v *Vocabulary) cutLiteral(text string) (before, literal, after string) {
	at := len(text)
	for _, candidate := range v.literals {
		if i := strings.Index(text, candidate); i >= 0 && (i < at || i == at && len(candidate) > len(literal)) {
			at, literal = i, candidate
		}
	}
	return text[:at], literal, text[at+len(literal):]
}

// newNormalizers compiles the normalizer of a tokenizer.json.
func newNormalizers(components []component) ([]normalizer, error) {
	if len(components) > maxSteps {
		return nil, fmt.Errorf("its normalizer has %d steps, over the limit of %d", len(components), maxSteps)
	}
	var steps []normalizer
	for _, step := range components {
		switch step.Type {
		case "Precompiled":
			compiled, err := charsMapNormalizers(step.CharsMap)
			if err != nil {
				return nil, err
			}
			steps = append(steps, compiled...)
		case "NFC":
			steps = append(steps, norm.NFC.String)
		case "NFD":
			steps = append(steps, norm.NFD.String)
		case "NFKC":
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
	return steps, nil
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
