package export

import "laltweb/internal/vocab"

// Tokenized adds an object with the tokens of a text and their spans, as a sample has them.
func (e *Encoder) Tokenized(v *vocab.Vocabulary, ids []int64) {
	e.Raw("{" + tokensField.opening)
	e.numbers(ids, false)
	e.Raw(tokensField.closing + spansField.opening)
	e.addSpans(v, ids, true)
	e.Raw(spansField.closing + "}")
}
