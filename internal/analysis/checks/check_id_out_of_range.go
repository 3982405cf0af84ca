package checks

import (
	"context"
	"fmt"

	"laltweb/internal/analysis"
	"laltweb/internal/analysis/counts"
	"laltweb/internal/dataset"
	"laltweb/internal/tensor"
)

const (
	outOfRange mark   = "out of range"
	imageIDs   figure = "image ids"
)

var idOutOfRange = Check{
	Code: "id_out_of_range", Severity: Error,
	Advice: "Check that --tokenizer is the one that wrote the data, added tokens included. Ids that overflowed must be written again, wider.",
	inspect: func(p *pass) inspector {
		outside, images := p.marker(outOfRange), p.figure(imageIDs)
		return inspector{sighting: func(w window, i, place int) {
			switch id := w.exact(place); {
			case id == analysis.ImageID && w.masks(place):
				*images++
			case p.counter.Outside(id) && !outside.has(w.First+int64(i)):
				outside.tokens(w, i, place, 1)
			}
		}}
	},
	judge: judgeRange,
}

func judgeRange(ctx context.Context, e *Evidence) (f *Finding, err error) {
	d, hasImages := e.Data, e.total(imageIDs) > 0
	if hasImages {
		e.assume("%s", analysis.ImageIDNote)
	}
	isOutside := func(id int64) bool {
		return (id < 0 || d.VocabSize > 0 && id >= d.VocabSize) && (id != analysis.ImageID || !hasImages)
	}
	ids := e.usedIDs(isOutside)
	if f = e.marked(outOfRange); f == nil && ids != nil && d.Packed() {
		f, err = e.holders(ctx, isOutside, nil) // They are in the padding, which no example has.
	}
	switch {
	case err != nil:
		return nil, err
	case f == nil && d.VocabSize == 0:
		return nil, CannotRun("no id is negative, but the upper bound needs --tokenizer or --vocab-size")
	case f == nil:
		return nil, nil
	}
	f.TokenIDs = ids
	id, bounds := f.Examples[0].IDs[0], "any vocabulary"
	if d.VocabSize > 0 {
		bounds = fmt.Sprintf("the vocabulary of %d", d.VocabSize)
	}
	shard, _ := d.ShardOf(f.Examples[0].Sample)
	cause := "The tokenizer is probably not the one that wrote the data, or lacks its added tokens."
	switch dtype := d.Shards[shard].DType; {
	case id < 0 && (dtype == tensor.Int16 || dtype == tensor.Int8):
		cause = fmt.Sprintf("That is %d unsigned, so the ids probably overflowed %s.", id+1<<(8*dtype.Size()), dtype)
	case id == dataset.IgnoredLabel && dtype != tensor.Uint64:
		cause = "That marks an ignored label, so labels were probably written as ids."
	case id == analysis.ImageID && dtype != tensor.Uint64:
		cause = "That is LLaVA's placeholder for an image, but no label masks it."
	case !counts.IsDense(id):
		cause = "The bytes there are probably corrupt, or of another width."
	}
	return f.saying("%s an id outside %s, first %s in %s. %s", f.samples("holds", "hold"), bounds, e.Counts.Digits(id), f.first(), cause)
}
