package megatron

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"

	"laltweb/internal/dataset"
	"laltweb/internal/format"
	"laltweb/internal/storage"
)

// labelStems end the names of token files. Replacing one with _label_document
// gives the name that GPT-NeoX's chat script, or its mask script, writes labels to.
var labelStems = []*regexp.Regexp{regexp.MustCompile(`(?i)_document$`), regexp.MustCompile(`(?i)_text_document$`)}

// labels is a pair of files that parallels the tokens. Either may be missing.
type labels struct{ bin, idx *storage.File }

func findLabels(c *format.Candidate) (l labels) {
	for _, ending := range labelStems {
		if l == (labels{}) && ending.MatchString(c.Stem()) {
			stem := ending.ReplaceAllString(c.Stem(), "_label_document")
			l = labels{bin: c.File.Folder().File(stem + ".bin"), idx: c.File.Folder().File(stem + ".idx")}
		}
	}
	return l
}

// attach notes the labels' type in the layout. If they do not match the tokens it notes a problem instead.
func (l labels) attach(ctx context.Context, layout *dataset.Layout) error {
	if l == (labels{}) {
		return nil
	}
	err := l.match(ctx, layout)
	if storage.IsReadError(err) || err == nil || ctx.Err() != nil {
		return err
	}
	layout.Mask.Lost = true
	layout.Problem = cmp.Or(layout.Problem, fmt.Sprintf("no sample has labels, because %s cannot be used: %v", cmp.Or(l.bin, l.idx).Name(), err))
	return nil
}

func (l labels) match(ctx context.Context, layout *dataset.Layout) error {
	if l.bin == nil || l.idx == nil {
		return errors.New("the other file of its pair is missing")
	}
	x, err := readIndex(l.idx, nil)
	if err != nil {
		return err
	} else if x.problem != "" {
		return errors.New(x.problem)
	} else if err := l.idx.Holds(0, x.size); err != nil {
		return err
	}
	lengths, problem, err := x.indexSequences(ctx, l.bin, func(int64) {})
	tokens := layout.Index
	switch {
	case err != nil:
		return err
	case lengths.Len() < tokens.Len() && problem != "":
		return errors.New(problem)
	case lengths.Len() < tokens.Len() || lengths.Len() > tokens.Len() && layout.Problem == "":
		return fmt.Errorf("it lists %d sequences for the tokens' %d, so they are from different runs", lengths.Len(), tokens.Len())
	}
	if sample := firstDifference(tokens, lengths); sample < tokens.Len() {
		_, want := tokens.Span(sample)
		_, got := lengths.Span(sample)
		return fmt.Errorf("sample %d has %d labels for %d tokens, so they are from different runs", sample, got, want)
	}
	layout.LabelType = x.dtype
	return nil
}

// firstDifference returns the first sample of a that has another length in b, which is no shorter, or else a.Len().
func firstDifference(a, b *dataset.Index) int64 {
	var endsA, endsB [4096]int64
	for first := int64(0); first < a.Len(); first += int64(len(endsA)) {
		n := min(int64(len(endsA)), a.Len()-first)
		a.Bounds(endsA[:n], first+1)
		b.Bounds(endsB[:n], first+1)
		for i := range n {
			if endsA[i] != endsB[i] {
				return first + i
			}
		}
	}
	return a.Len()
}
