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
	for _, stem := range LabelStems(c.Stem()) {
		if l == (labels{}) {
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
	for sample, pair := range tokens.Zip(lengths) {
		if pair[0] != pair[1] {
			return fmt.Errorf("sample %d has %d labels for %d tokens, so they are from different runs", sample, pair[1], pair[0])
		}
	}
	layout.LabelType = x.dtype
	return nil
}
