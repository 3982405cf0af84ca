package preview

import (
	"cmp"

	"laltweb/internal/analysis"
	"laltweb/internal/dataset"
)

// The preview is runSamples samples from each of runs places, up to endTokens from each end of each.
// Runs cost less than scattered samples where a file has pages or is remote.
const (
	runs       = 3
	runSamples = 24
	endTokens  = 2048
)

// excerpts are what the preview has read.
type excerpts struct {
	// samples lack the padding that a mask marks, and the middle of a long one. None is empty.
	samples [][]int64
	// hasImages says that one has a masked [analysis.ImageID].
	hasImages bool
}

// readExcerpts returns the runs that can be read, and the first failure.
func readExcerpts(d *dataset.Dataset) (seen excerpts, failure error) {
	var next int64
	var reader dataset.Reader
	for run := range int64(runs) {
		var ends []dataset.Sample
		for next = max(next, run*d.Len()/runs); next < d.Len() && len(ends) < 2*runSamples; next++ {
			head := d.Find(next, 0, endTokens)
			ends = append(ends, head, d.Find(next, max(head.Length-endTokens, endTokens), endTokens))
		}
		if err := reader.Read(ends, dataset.Extras{Labels: true, Attention: true}); err != nil {
			failure = cmp.Or(failure, err)
			continue
		}
		for i := 0; i < len(ends); i += 2 {
			seen.add(ends[i : i+2])
		}
	}
	return seen, failure
}

func (e *excerpts) add(ends []dataset.Sample) {
	ids := make([]int64, 0, len(ends[0].Tokens)+len(ends[1].Tokens))
	for _, end := range ends {
		for at, id := range end.Tokens {
			if end.Attention == nil || end.Attention[at] != 0 {
				ids = append(ids, id)
			}
			e.hasImages = e.hasImages || id == analysis.ImageID && end.Labels != nil && end.Labels[at] == dataset.IgnoredLabel
		}
	}
	if len(ids) > 0 {
		e.samples = append(e.samples, ids)
	}
}
