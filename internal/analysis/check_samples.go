package analysis

import (
	"context"
	"fmt"
	"slices"

	"laltweb/internal/dataset"
	"laltweb/internal/vocab"
)

// unitOf returns what the samples are: documents, unless those of some shard are not.
func unitOf(d *dataset.Dataset) dataset.Unit {
	for _, shard := range d.Shards {
		if shard.Samples().Len() > 0 && shard.Unit != dataset.Document {
			return shard.Unit
		}
	}
	return dataset.Document
}

// HoldsDocuments reports whether the samples are documents. Sentences and windows rightly repeat.
func HoldsDocuments(d *dataset.Dataset) bool { return unitOf(d) == dataset.Document }

// HasLabels reports whether any shard has labels or a loss mask.
func HasLabels(d *dataset.Dataset) bool {
	return slices.ContainsFunc(d.Shards, func(s *dataset.Shard) bool { return s.Labels.Source != nil })
}

func (e *Evidence) needDocuments() error {
	if HoldsDocuments(e.dataset) {
		return nil
	}
	reason := fmt.Sprintf("judges documents, and these samples are %ss", unitOf(e.dataset))
	if unitOf(e.dataset) == dataset.Window {
		reason += "; --separator cuts a stream into documents"
	}
	return cannotRun(reason)
}

func duplicateSample(_ context.Context, e *Evidence) (*Finding, error) {
	if err := e.needDocuments(); err != nil {
		return nil, err
	}
	f := findingOf(e.judged(e.Duplicates.Repeats))
	if f == nil {
		return nil, nil
	}
	return f.saying("%s an earlier one (%s of all), first %s. The source was not deduplicated, or a part of it was added twice.",
		f.samples("repeats", "repeat"), percent(f.Count, e.dataset.Len()), f.first())
}

func emptySample(_ context.Context, e *Evidence) (*Finding, error) {
	f := e.marked(empty)
	if f == nil {
		return nil, nil
	}
	return f.saying("%s no content, first %s: no tokens, or none but BOS, EOS and padding. Blank lines or emptied documents were probably kept.",
		f.samples("has", "have"), f.first())
}

func startsWithTwoBOS(_ context.Context, e *Evidence) (*Finding, error) {
	if e.dataset.BOS == vocab.None {
		return nil, cannotRun("needs a BOS id: --tokenizer or --bos")
	}
	f := e.marked(doubleBOS)
	if f == nil {
		return nil, nil
	}
	return f.saying("%s with BOS (%d) twice, first sample %d. The template and the tokenizer probably both added one.",
		f.samples("starts", "start"), e.dataset.BOS, f.Examples[0].Sample)
}

func allLabelsMasked(_ context.Context, e *Evidence) (*Finding, error) {
	f := e.marked(allMasked)
	if f == nil {
		return nil, nil
	}
	var masked longest
	for i := range e.shards {
		masked.merge(e.shards[i].LongestMasked)
	}
	cause := "The template's response marker was probably not found."
	if lengths, _ := e.dataset.Lengths.Summary(); masked.Length == lengths.Max {
		cause = fmt.Sprintf("%s at the longest length, %d, so truncation probably cut off the response.",
			plural(masked.Samples, "is", "are"), masked.Length)
	}
	return f.saying("%s every label masked, first %s, so no token there is trained on. %s", f.samples("has", "have"), f.first(), cause)
}

func eosNeverTrained(_ context.Context, e *Evidence) (*Finding, error) {
	if e.dataset.EOS == vocab.None && HasLabels(e.dataset) {
		return nil, cannotRun("needs an EOS id: --tokenizer or --eos")
	}
	f := e.marked(eosUntrained)
	if f == nil {
		return nil, nil
	}
	return f.saying("%s every EOS (%d) masked in the labels, first %s, so the model cannot learn to stop. "+
		"EOS probably served as padding too, and was masked with it.", f.samples("has", "have"), e.dataset.EOS, f.first())
}

// A cap shows as at least capSamples at the longest length, and capRatio times
// as many as at any of the capNeighbours lengths below it.
const (
	capSamples    = 10
	capRatio      = 3
	capNeighbours = 8
)

func lengthCap(ctx context.Context, e *Evidence) (*Finding, error) {
	d := e.dataset
	if unitOf(d) == dataset.Window {
		return nil, nil
	}
	unjudged, judged, top := map[int64]int64{}, map[int64]int64{}, int64(0)
	for sample := range e.unjudged() {
		_, length := d.Span(sample)
		unjudged[length]++
	}
	for length, count := range d.Lengths.All() {
		if count > unjudged[length] {
			judged[length], top = count-unjudged[length], length
		}
	}
	var below int64
	for length := top - capNeighbours; length < top; length++ {
		below = max(below, judged[length])
	}
	if len(judged) < 2 || judged[top] < max(capSamples, capRatio*below) {
		return nil, nil
	}
	capped, err := d.Select(ctx, dataset.Range{Lo: top, Hi: top}, nil, nil)
	if err != nil {
		return nil, err
	}
	f := findingOf(e.judged(capped))
	return f.saying("%s samples have the longest length, %d, first %s, against at most %s at any of the %d lengths below. They were probably truncated there.",
		number(f.Count), top, f.first(), number(below), capNeighbours)
}
