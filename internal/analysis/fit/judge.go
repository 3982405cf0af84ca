package fit

import (
	"context"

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

func (j *Judge) draw(ctx context.Context) (err error) {
	if j.sample == nil {
		j.sample, err = Draw(ctx, j.data, judgedTokens)
	}
	return err
}

func ownKey(v *vocab.Vocabulary) string { return "own fit " + v.Identity() }

// IsCached reports whether the cache has what [Judge.Own] would find.
func IsCached(d *dataset.Dataset, cache *storage.Cache) bool {
	_, ok := scan.Store[encode.Fit]{Cache: cache, Key: ownKey(d.Vocabulary)}.GetDataset(d)
	return ok
}

// Own returns the fit of the dataset's tokenizer. The error may be a [vocab.CannotEncode].
func (j *Judge) Own(ctx context.Context) (encode.Fit, error) {
	v := j.data.Vocabulary
	return remember(j, ownKey(v), func() (encode.Fit, error) {
		if _, err := encode.For(v); err != nil {
			return encode.Fit{}, err
		}
		if fit, isCertain, err := j.tryFirst(ctx); err != nil || isCertain {
			return fit, err
		}
		if err := j.draw(ctx); err != nil {
			return encode.Fit{}, err
		}
		return j.sample.Under(v)
	})
}

// tryFirst tries a large dataset's tokenizer on a small draw. Mostly padding, or any doubt, leaves the verdict to the full one.
func (j *Judge) tryFirst(ctx context.Context) (fit encode.Fit, isCertain bool, err error) {
	sample, err := j.first.finish(ctx)
	if err != nil {
		return fit, false, err
	}
	fit, err = sample.Under(j.data.Vocabulary)
	const clearMisfit = 0.9
	if isCertain = 2*fit.Tried > firstTokens && (fit.Share() >= Certain || fit.Share() < clearMisfit); isCertain {
		j.sample = sample
	}
	return fit, isCertain, err
}

// AtHand returns where other tokenizers can be had: the built-in ones, and those that lie near the data.
type AtHand func() (builtins *vocab.Library, nearby []*vocab.Vocabulary)

// Other returns a tokenizer at hand that fits, if there is one.
func (j *Judge) Other(ctx context.Context, atHand AtHand) (Trial, error) {
	builtins, nearby := atHand()
	key := "other fit"
	for _, v := range nearby {
		key += " " + v.Identity()
	}
	return remember(j, key, func() (Trial, error) {
		if err := j.draw(ctx); err != nil {
			return Trial{}, err
		}
		if trial, err := j.sample.Best(nearby); err != nil || trial.Name != "" {
			return trial, err
		}
		return j.sample.Builtin(builtins)
	})
}
