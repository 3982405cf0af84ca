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
	return planDraw(d, tokens).finish(ctx)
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
	// runs is nil until the stretch is read.
	runs Sample
}

func planDraw(d *dataset.Dataset, tokens int64) *Drawing {
	if d = d.Unpacked(); d.Tokens() <= tokens {
		return &Drawing{d, d.Tokens(), make([]stretch, 1)}
	}
	w := &Drawing{d, tokens / places, make([]stretch, places)}
	for i := range w.stretches {
		w.stretches[i].firstToken = d.Tokens() / places * int64(i)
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
			s.runs, _ = readRuns(task.Context(), findStretch(w.data, s.firstToken, w.length)) // A failure leaves the stretch to finish.
		}
	}
}

// Size returns the bytes of memory that the drawing holds.
func (w *Drawing) Size() (size int64) {
	for _, s := range w.stretches {
		for _, run := range s.runs {
			size += 24 + 8*int64(len(run))
		}
	}
	return size
}

// finish returns the whole sample, and leaves the drawing as it is.
func (w *Drawing) finish(ctx context.Context) (Sample, error) {
	var early Sample
	var rest []dataset.Sample
	for _, s := range w.stretches {
		if early = append(early, s.runs...); s.runs == nil {
			rest = append(rest, findStretch(w.data, s.firstToken, w.length)...)
		}
	}
	late, err := readRuns(ctx, rest)
	return append(early, late...), err
}

func readRuns(ctx context.Context, found []dataset.Sample) (Sample, error) {
	var reader dataset.Reader
	err := reader.Read(found, dataset.Extras{Labels: true, Attention: true})
	if err = cmp.Or(ctx.Err(), err, reader.Check()); err != nil {
		return nil, err
	}
	runs := Sample{}
	for i := range found {
		runs = appendRuns(runs, &found[i])
	}
	return runs, nil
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
