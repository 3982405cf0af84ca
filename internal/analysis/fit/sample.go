package fit

import (
	"cmp"
	"context"

	"laltweb/internal/dataset"
)

// places is how many stretches of a large dataset are read. Each may cost a request, or the decoding of a page.
const places = 32

// A Sample is runs of ids that a tokenizer should each have made in one call.
type Sample [][]int64

// Draw reads up to so many tokens, in stretches spread evenly over the dataset.
func Draw(ctx context.Context, d *dataset.Dataset, tokens int64) (Sample, error) {
	d = d.Unpacked()
	var found []dataset.Sample
	if d.Tokens() <= tokens {
		found = findStretch(d, 0, d.Tokens())
	} else {
		for place := range int64(places) {
			found = append(found, findStretch(d, d.Tokens()/places*place, tokens/places)...)
		}
	}
	var reader dataset.Reader
	err := reader.Read(found, dataset.Extras{Labels: true, Attention: true})
	if err = cmp.Or(ctx.Err(), err, reader.Check()); err != nil {
		return nil, err
	}
	var sample Sample
	for i := range found {
		sample = appendRuns(sample, &found[i])
	}
	return sample, nil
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
			sample = append(sample, s.Tokens[start:end])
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
