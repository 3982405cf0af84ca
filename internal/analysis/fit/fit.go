// Package fit tells whether a tokenizer made a dataset, by decoding some of its
// tokens and encoding the text again.
package fit

import (
	"laltweb/internal/encode"
	"laltweb/internal/vocab"
)

const (
	// Enough is the share of tokens that survive under the tokenizer that made them, at the least.
	Enough = 0.95
	// Certain is the share at which a tokenizer is taken although nothing else points to it.
	Certain = 0.99
)

// underUnlessBelow tries the sample with a tokenizer, and stops once too many tokens are
// lost for the share to reach floor. The error may be a [vocab.CannotEncode].
func (s Sample) underUnlessBelow(v *vocab.Vocabulary, floor float64) (fit encode.Fit, err error) {
	encoder, err := encode.For(v)
	if err != nil {
		return fit, err
	}
	var tokens float64
	for _, run := range s {
		tokens += float64(len(run))
	}
	for _, run := range s {
		if fit.Add(encoder.Fit(run)); float64(fit.Tried-fit.Survived) > (1-floor)*tokens {
			break
		}
	}
	return fit, nil
}
