package fit

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"laltweb/internal/vocab"
)

// A Trial is how well one tokenizer fits.
type Trial struct {
	// Name and Identity are the tokenizer's. They are empty in a trial that found none.
	Name, Identity string
	// Share is that of the tokens that survive. An id outside the vocabulary does not.
	Share float64
}

// Percent spells a share, rounded down so that 100% means all.
func Percent(share float64) string { return fmt.Sprintf("%g%%", float64(int(share*1000))/10) }

// try gives a rough share if that is below floor.
func (s Sample) try(v *vocab.Vocabulary, floor float64) (Trial, error) {
	fit, err := s.underUnlessBelow(v, floor)
	return Trial{v.Name, v.Identity(), fit.ShareOfAll()}, err
}

// Best returns the one tokenizer that fits clearly better than the others, if there is one.
// Where one of them cannot encode, it might be the right one, so another must be [Certain].
func (s Sample) Best(tokenizers []*vocab.Vocabulary) (Trial, error) {
	const clearly = 0.005
	var trials []Trial
	needed := Enough
	for i, v := range tokenizers {
		isCopy := func(earlier *vocab.Vocabulary) bool { return earlier.SameTokens(v) && earlier.EOS == v.EOS }
		if slices.ContainsFunc(tokenizers[:i], isCopy) {
			continue
		}
		trial, err := s.try(v, Enough-clearly)
		if _, cannot := errors.AsType[vocab.CannotEncode](err); cannot {
			needed = Certain
		} else if err != nil {
			return Trial{}, err
		}
		trials = append(trials, trial)
	}
	slices.SortStableFunc(trials, func(a, b Trial) int { return cmp.Compare(b.Share, a.Share) })
	if len(trials) == 0 || !s.isVaried() || trials[0].Share < needed || len(trials) > 1 && trials[0].Share-trials[1].Share < clearly {
		return Trial{}, nil
	}
	return trials[0], nil
}

// builtins are tried when no file is at hand. Each has a size, and ids from some value on that any text would use.
var builtins = []struct {
	name       string
	uses, size int64
}{{"gpt2", 256, 50257}, {"cl100k_base", 1 << 16, 100277}, {"o200k_base", 1 << 16, 200019}}

// Builtin returns the first built-in BPE tokenizer that is [Certain] to fit, if there is one.
func (s Sample) Builtin(library *vocab.Library) (Trial, error) {
	for _, builtin := range builtins {
		// Loading one takes a while, so first see whether the ids could be its own.
		if !s.isVaried() || s.shareBelow(builtin.size) < Certain || s.shareBelow(builtin.uses) == 1 {
			continue
		}
		v, err := library.Builtin(builtin.name)
		if err != nil {
			return Trial{}, err
		}
		if trial, err := s.try(v, Certain); err != nil || trial.Share >= Certain {
			return trial, err
		}
	}
	return Trial{}, nil
}

func (s Sample) shareBelow(limit int64) float64 {
	var below, all float64
	for _, run := range s {
		for _, id := range run {
			if all++; id < limit {
				below++
			}
		}
	}
	return below / all
}
