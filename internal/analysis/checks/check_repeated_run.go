package checks

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"

	"laltweb/internal/analysis"
	"laltweb/internal/dataset"
	"laltweb/internal/vocab"
)

const (
	// A repeated run is runCopies copies of a span of at most maxSpan tokens: OLMo 2's rule.
	runCopies = 32
	maxSpan   = 13
	// A run of spaces with this many tokens is no longer indentation. It fits on one side of a seam.
	maxIndentation = 400

	hasRun mark = "has a run"
	// endsInZeros is 1 for a file of nothing but ids whose last tokens are 0.
	endsInZeros figure = "ends in zeros"
)

var repeatedRun = Check{
	Code: "repeated_run", Severity: Warning, Advice: "Export with --exclude repeated_run, or mask the runs.",
	inspect: func(p *pass) inspector {
		runs, zeros := p.marker(hasRun), p.figure(endsInZeros)
		return inspector{
			window: func(w window) { findRuns(w.IDs, func(from, to, span int) { p.markRun(runs, w, from, to, span) }) },
			block: func(b *dataset.Block) {
				isLast := b.First+int64(b.Len()) == p.shard.Samples().Len() && b.Rest == 0
				last := b.IDs[max(len(b.IDs)-runCopies, 0):]
				if isLast && p.shard.Table == nil && len(last) > 0 && !slices.ContainsFunc(last, func(id int32) bool { return id != 0 }) {
					*zeros = 1
				}
			},
		}
	},
	judge: judgeRuns,
}

func judgeRuns(_ context.Context, e *Evidence) (*Finding, error) {
	f := e.marked(hasRun)
	if f == nil {
		return nil, nil
	}
	var unfinished []string
	for i, shard := range e.Data.Shards {
		if e.shards[i].Figures[endsInZeros] > 0 && e.shards[i].Marks[hasRun].Count > 0 {
			unfinished = append(unfinished, shard.Path)
		}
	}
	span, cause := f.Examples[0].IDs, "Such runs come from scraped junk or a generator in a loop, and can make the loss spike."
	if unfinished != nil {
		zeros := fmt.Sprintf("Zeros end %s, as an interrupted write leaves a file that was made at its full size first.", listed(unfinished, ", "))
		if cause += " " + zeros; slices.Equal(span, []int64{0}) {
			cause, f.Advice = zeros, "Run the writer again, to its end."
		}
	}
	if len(span) == 1 && e.Data.Pad == vocab.None {
		cause += " If the id is padding, name it with --pad."
	}
	return f.saying("%s a span %d times running or more, first %s in %s. %s", f.samples("repeats", "repeat"), runCopies, e.shown(span...), f.first(), cause)
}

// markRun is given a stretch of the window in which a span repeats. It marks
// each sample that has enough of the stretch outside its padding and its placeholders.
func (p *pass) markRun(runs *marker, w window, from, to, span int) {
	if span == 1 && int64(w.IDs[from]) == p.pad {
		return
	}
	i, _ := slices.BinarySearch(w.Ends, int32(from)+1)
	for ; i < w.Len() && int(w.Starts[i]) < to; i++ {
		sample, start, end := w.First+int64(i), max(from, int(w.Starts[i])), min(to, int(w.Ends[i]))
		if span == 1 && p.namesMedia(int64(w.IDs[start])) {
			continue
		}
		masksPlaceholder := span == 1 && p.canBePlaceholder(int64(w.IDs[start]))
		for k := start; (w.Attention != nil || masksPlaceholder) && k < min(end, start+runCopies*span); k++ {
			if w.Attention != nil && w.Attention[k] == 0 || masksPlaceholder && w.masks(k) {
				start = k + 1
			}
		}
		if end-start < runCopies*span || !p.judges(sample) || end-start < maxIndentation && p.isIndentation(w.IDs[start:start+span]) {
			continue
		}
		runs.tokens(w, i, start, span)
		runs.extend(sample, w.position(i, start), w.position(i, end))
	}
}

func (p *pass) isIndentation(ids []int32) bool {
	return p.Vocabulary != nil && !slices.ContainsFunc(ids, func(id int32) bool {
		piece := p.plainBytes(int64(id))
		return len(piece) == 0 || len(bytes.Trim(piece, " \t")) > 0
	})
}

// canBePlaceholder reports whether a run of an id may stand for an image, and so is no fault where it is masked.
func (p *pass) canBePlaceholder(id int64) bool {
	return p.Vocabulary == nil || p.Vocabulary.Kind(id) == vocab.Special || id == analysis.ImageID
}

// namesMedia reports whether an id is an added token with a name such as <|image_pad|>.
func (p *pass) namesMedia(id int64) bool {
	if p.Vocabulary == nil {
		return false
	}
	name := string(p.Vocabulary.Bytes(id))
	return p.Vocabulary.AddedID(name) == id && slices.ContainsFunc([]string{"image", "img", "video", "vision", "audio"}, func(word string) bool {
		return strings.Contains(strings.ToLower(name), word)
	})
}
