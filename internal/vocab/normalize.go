package vocab

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// A normalizer is one step that a tokenizer applies to text before cutting it.
type normalizer = func(string) string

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

// setNormalizers takes the steps of a tokenizer.json's normalizer. Search queries get those that change characters.
func (b *builder) setNormalizers(steps []Step) {
	if len(steps) > maxSteps {
		b.failf("its normalizer has %d steps, over the limit of %d", len(steps), maxSteps)
		return
	}
	for _, step := range steps {
		b.normalizers = append(b.normalizers, step.CharacterRules()...)
		if len(step.CharsMap) == 0 {
			continue // SentencePiece stores the identity rule as nothing.
		}
		if rule, err := ParseCharsMap(step.CharsMap); err != nil {
			b.failf("%w", err)
		} else {
			b.normalizers = append(b.normalizers, rule.applyToQuery)
		}
	}
	if b.pipeline != nil {
		b.pipeline.Normalizers = steps
	}
}

// CharacterRules returns the Unicode normalization, accent stripping and case folding that a normalizer does, if any.
func (c *Step) CharacterRules() (rules []func(string) string) {
	switch c.Type {
	case "NFC":
		return []normalizer{norm.NFC.String}
	case "NFD":
		return []normalizer{norm.NFD.String}
	case "NFKC":
		return []normalizer{norm.NFKC.String}
	case "NFKD":
		return []normalizer{norm.NFKD.String}
	case "Lowercase":
		return []normalizer{lowercase}
	case "StripAccents":
		return []normalizer{without(unicode.M)}
	case "BertNormalizer":
		if ValueOr(c.StripAccents, c.Lowercase) {
			rules = append(rules, norm.NFD.String, without(unicode.Mn))
		}
		if c.Lowercase {
			rules = append(rules, lowercase)
		}
	}
	return rules
}

// lowercase maps each character by itself, as the tokenizers library does. Only İ becomes two.
func lowercase(text string) string {
	return strings.ToLower(strings.ReplaceAll(text, "İ", "i\u0307"))
}

// without removes a class of marks.
func without(class *unicode.RangeTable) normalizer {
	return func(text string) string {
		return strings.Map(func(r rune) rune {
			if r > unicode.MaxASCII && unicode.Is(class, r) {
				return -1
			}
			return r
		}, text)
	}
}
