package fit

import (
	"cmp"
	"context"
	"fmt"

	"laltweb/internal/dataset"
	"laltweb/internal/encode"
	"laltweb/internal/scan"
	"laltweb/internal/storage"
	"laltweb/internal/vocab"
)

// judgedTokens is the most tokens of a dataset that a [Judge] tries.
const judgedTokens = 100_000

// firstTokens are tried first, from the same places. They settle all but a close call.
const firstTokens = judgedTokens / 8

// A Judge tries tokenizers on one dataset, and caches the outcomes. It is for one goroutine.
type Judge struct {
	data   *dataset.Dataset
	first  *Drawing
	cache  *storage.Cache
	sample Sample
}

// FirstDrawing returns the plan of the tokens that a [Judge] of d tries first. It has none if d is small enough to try whole.
func FirstDrawing(d *dataset.Dataset) *Drawing {
	if d.Vocabulary == nil || d.Tokens() <= judgedTokens {
		return &Drawing{data: d.Unpacked()}
	}
	return planDraw(d, firstTokens)
}

// NewJudge reads nothing yet. first is the [FirstDrawing] of d, and the cache may be nil.
func NewJudge(d *dataset.Dataset, first *Drawing, cache *storage.Cache) *Judge {
	return &Judge{data: d, first: first, cache: cache}
}

// remember returns the dataset's result under key, from the cache or else from work.
func remember[R any](j *Judge, key string, work func() (R, error)) (R, error) {
	store := scan.Store[R]{Cache: j.cache, Key: key}
	if result, ok := store.GetDataset(j.data); ok {
		return result, nil
	}
	result, err := work()
	if err == nil {
		store.PutDataset(j.data, result)
	}
	return result, err
}

// A Verdict says how well the dataset's own tokenizer fits.
type Verdict struct {
	encode.Fit
	// Section is nil unless the dataset fits as a whole and these tokens of it do not. The Fit is then theirs.
	Section *dataset.Span
}

func ownKey(v *vocab.Vocabulary) string { return "verdict on " + v.Identity() }

// IsCached reports whether the cache has what [Judge.Own] would find.
func IsCached(d *dataset.Dataset, cache *storage.Cache) bool {
	_, ok := scan.Store[Verdict]{Cache: cache, Key: ownKey(d.Vocabulary)}.GetDataset(d)
	return ok
}

// Own returns the verdict on the dataset's tokenizer. The error may be a [vocab.CannotEncode].
func (j *Judge) Own(ctx context.Context) (Verdict, error) {
	return remember(j, ownKey(j.data.Vocabulary), func() (Verdict, error) {
		encoder, err := encode.For(j.data.Vocabulary)
		if err != nil {
			return Verdict{}, err
		}
		fits, err := j.tryWhole(ctx, encoder)
		if err != nil || fits.whole.Share() < Enough {
			return Verdict{Fit: fits.whole}, err
		}
		for _, section := range fits.suspects() {
			own, sample, err := planDrawIn(j.data.Unpacked(), section, firstTokens).try(ctx, encoder)
			if err != nil || own.whole.Tried >= convictTokens && own.whole.Share() < Enough {
				j.sample = sample
				return Verdict{own.whole, &section}, err
			}
		}
		return Verdict{Fit: fits.whole}, nil
	})
}

// tryWhole tries a large dataset on a small draw first. Mostly padding, or any doubt, leaves the verdict to the full one.
func (j *Judge) tryWhole(ctx context.Context, encoder *encode.Encoder) (fits sectionFits, err error) {
	const clearMisfit = 0.9
	fits, j.sample, err = j.first.try(ctx, encoder)
	if share := fits.whole.Share(); err != nil || 2*fits.whole.Tried > firstTokens && (share >= Certain || share < clearMisfit) {
		return fits, err
	}
	fits, j.sample, err = planDraw(j.data, judgedTokens).try(ctx, encoder)
	return fits, err
}

// AtHand returns where other tokenizers can be had: the built-in ones, and those that lie near the data.
type AtHand func() (builtins *vocab.Library, nearby []*vocab.Vocabulary)

// Other returns a tokenizer at hand that fits what the verdict is about, if there is one.
func (j *Judge) Other(ctx context.Context, verdict Verdict, atHand AtHand) (Trial, error) {
	builtins, nearby := atHand()
	key := fmt.Sprint("other fit ", verdict.Section)
	for _, v := range nearby {
		key += " " + v.Identity()
	}
	return remember(j, key, func() (Trial, error) {
		if j.sample == nil {
			examples := j.data.Unpacked()
			drawn, err := planDrawIn(examples, *cmp.Or(verdict.Section, &dataset.Span{End: examples.Tokens()}), judgedTokens).finish(ctx)
			if j.sample = drawn.sample(); err != nil {
				return Trial{}, err
			}
		}
		if trial, err := j.sample.Best(nearby); err != nil || trial.Name != "" {
			return trial, err
		}
		return j.sample.Builtin(builtins)
	})
}
