package fit

import (
	"cmp"
	"context"
	"slices"

	"laltweb/internal/dataset"
	"laltweb/internal/scan"
)

// places is how many stretches of a large dataset are read. Each may cost a request, or the decoding of a page.
const places = 32

// A Sample is runs of ids that a tokenizer should each have made in one call.
type Sample [][]int64

// Draw reads up to so many tokens, in stretches spread evenly over the dataset.
func Draw(ctx context.Context, d *dataset.Dataset, tokens int64) (Sample, error) {
	drawn, err := planDraw(d, tokens).finish(ctx)
	return drawn.sample(), err
}

// A Drawing is a [Draw] of which some stretches may have been read.
type Drawing struct {
	data *dataset.Dataset
	// length is that of each stretch.
	length    int64
	stretches []stretch
}

type stretch struct {
	firstToken int64
	// excerpts is nil until the stretch is read.
	excerpts excerpts
}

// An excerpt is the runs of one sample, which start at a token of the dataset.
type excerpt struct {
	firstToken int64
	runs       Sample
}

type excerpts []excerpt

func (list excerpts) sample() (sample Sample) {
	for _, e := range list {
		sample = append(sample, e.runs...)
	}
	return sample
}

func planDraw(d *dataset.Dataset, tokens int64) *Drawing {
	return planDrawIn(d.Unpacked(), dataset.Span{End: d.Unpacked().Tokens()}, tokens)
}

// planDrawIn takes the stretches from a span of an unpacked dataset's tokens.
func planDrawIn(d *dataset.Dataset, span dataset.Span, tokens int64) *Drawing {
	size := span.End - span.Start
	if size <= tokens {
		return &Drawing{d, size, []stretch{{firstToken: span.Start}}}
	}
	w := &Drawing{d, tokens / places, make([]stretch, places)}
	for i := range w.stretches {
		w.stretches[i].firstToken = span.Start + size/places*int64(i)
	}
	return w
}

// ReadEarly reads the stretches that start in a block of the unpacked dataset. A scan calls it while it has the
// block's pages decoded, which saves decoding them again. Different blocks may be read side by side.
func (w *Drawing) ReadEarly(task *scan.Task, b *dataset.Block) {
	if !w.data.Decodes {
		return // Plain ranges are read faster all at once.
	}
	start, _ := w.data.Span(task.Base + b.First)
	lastStart, lastLength := w.data.Span(task.Base + b.First + int64(b.Len()) - 1)
	for i := range w.stretches {
		if s := &w.stretches[i]; start+b.Offset <= s.firstToken && s.firstToken < lastStart+lastLength-b.Rest {
			s.excerpts, _ = w.read(task.Context(), findStretch(w.data, s.firstToken, w.length)) // A failure leaves the stretch to finish.
		}
	}
}

// Size returns the bytes of memory that the drawing holds.
func (w *Drawing) Size() (size int64) {
	for _, s := range w.stretches {
		for _, run := range s.excerpts.sample() {
			size += 56 + 8*int64(len(run))
		}
	}
	return size
}

// finish returns all excerpts, and leaves the drawing as it is.
func (w *Drawing) finish(ctx context.Context) (excerpts, error) {
	var early excerpts
	var rest []dataset.Sample
	for _, s := range w.stretches {
		if early = append(early, s.excerpts...); s.excerpts == nil {
			rest = append(rest, findStretch(w.data, s.firstToken, w.length)...)
		}
	}
	late, err := w.read(ctx, rest)
	return append(early, late...), err
}

func (w *Drawing) read(ctx context.Context, found []dataset.Sample) (excerpts, error) {
	var reader dataset.Reader
	err := reader.Read(found, dataset.Extras{Labels: true, Attention: true})
	if err = cmp.Or(ctx.Err(), err, reader.Check()); err != nil {
		return nil, err
	}
	read := make(excerpts, len(found))
	for i := range found {
		start, _ := w.data.Span(found[i].Index)
		read[i] = excerpt{start + found[i].Start, appendRuns(nil, &found[i])}
	}
	return read, nil
}

// findStretch returns the parts of samples that hold n tokens from first on.
func findStretch(d *dataset.Dataset, first, n int64) (found []dataset.Sample) {
	for end := first + n; first < end; first += found[len(found)-1].Count() {
		index, start := d.Locate(first)
		found = append(found, d.Find(index, start, end-first))
	}
	return found
}

// appendRuns leaves out padding. It cuts where the mask changes, since a prompt and its answer are often encoded apart.
func appendRuns(sample Sample, s *dataset.Sample) Sample {
	isPadding := func(i int) bool { return s.Attention != nil && s.Attention[i] == 0 }
	isMasked := func(i int) bool { return s.Labels != nil && s.Labels[i] == dataset.IgnoredLabel }
	start := 0
	for end := 1; end <= len(s.Tokens); end++ {
		if end < len(s.Tokens) && isPadding(end) == isPadding(start) && isMasked(end) == isMasked(start) {
			continue
		}
		if !isPadding(start) {
			sample = append(sample, slices.Clone(s.Tokens[start:end]))
		}
		start = end
	}
	return sample
}

// isVaried reports whether the sample has enough different ids for a fit to be no accident.
func (s Sample) isVaried() bool {
	const enough = 32
	seen := map[int64]bool{}
	for _, run := range s {
		for _, id := range run {
			if seen[id] = true; len(seen) == enough {
				return true
			}
		}
	}
	return false
}
