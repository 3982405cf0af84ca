package fit

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"laltweb/internal/dataset"
	"laltweb/internal/encode"
)

// Foreign ids can survive nearly as well as a tokenizer's own, so that half a
// dataset of them passes on average. Each section is therefore judged too.
const (
	// leastSections is how many a single shard is cut into.
	leastSections = 8
	// A section is suspected on suspectTokens, and convicted on convictTokens of a draw of its own.
	suspectTokens, convictTokens = 200, 1000
	mostSuspects                 = 3
)

// sectionAt returns the tokens of the shard that holds a token or, if that shard is large, of an equal piece of it.
func sectionAt(d *dataset.Dataset, token int64) dataset.Span {
	sample, _ := d.Locate(token)
	shard, _ := d.ShardOf(sample)
	start, _ := d.Span(d.FirstSample(shard))
	size := d.Shards[shard].Samples().Tokens()
	pieces := max(size*leastSections/d.Tokens(), 1)
	step := (size + pieces - 1) / pieces
	first := token - (token-start)%step
	return dataset.Span{Start: first, End: min(first+step, start+size)}
}

// sectionFits say how well the dataset's own tokenizer fits a draw.
type sectionFits struct {
	whole     encode.Fit
	bySection map[dataset.Span]encode.Fit
}

// try draws as planned, and tries the dataset's own tokenizer.
func (w *Drawing) try(ctx context.Context, encoder *encode.Encoder) (sectionFits, Sample, error) {
	drawn, err := w.finish(ctx)
	fits := sectionFits{bySection: map[dataset.Span]encode.Fit{}}
	for _, e := range drawn {
		section := sectionAt(w.data, e.firstToken)
		sum := fits.bySection[section]
		for _, run := range e.runs {
			fit := encoder.Fit(run)
			sum.Add(fit)
			fits.whole.Add(fit)
		}
		fits.bySection[section] = sum
	}
	return fits, drawn.sample(), err
}

// suspects returns the sections that fit worst, of those that do not fit. There are
// none unless another is [Certain] to, as a set that is near the limit has some under it by chance.
func (f sectionFits) suspects() []dataset.Span {
	sections := slices.DeleteFunc(slices.Collect(maps.Keys(f.bySection)), func(s dataset.Span) bool { return f.bySection[s].Tried < suspectTokens })
	slices.SortFunc(sections, func(a, b dataset.Span) int {
		return cmp.Or(cmp.Compare(f.bySection[a].Share(), f.bySection[b].Share()), cmp.Compare(a.Start, b.Start))
	})
	if len(sections) == 0 || f.bySection[sections[len(sections)-1]].Share() < Certain {
		return nil
	}
	fitting := slices.IndexFunc(sections, func(s dataset.Span) bool { return f.bySection[s].Share() >= Enough })
	return sections[:min(fitting, mostSuspects)]
}
