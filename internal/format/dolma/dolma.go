// Package dolma reads the token files of Dolma and OLMo. Despite their names
// they have no numpy header, and nothing records the width of a token.
//
//	NAME.npy     tokens, little-endian
//	NAME.csv.gz  optional; for each document a row: start, end (in tokens, the
//	             end excluded), and then perhaps its id, source file and line
//
// Fine-tuning sets add a mask, with a byte for each token that is 0 if it is
// not trained on: label_mask.npy for input_ids.npy, or labels_mask_part_0000.npy
// for token_ids_part_0000.npy.
package dolma

import (
	"context"
	"math"
	"regexp"
	"strings"

	"laltweb/internal/dataset"
	"laltweb/internal/format"
	"laltweb/internal/format/flat"
	"laltweb/internal/format/foreign"
	"laltweb/internal/storage"
)

const listEnding = ".csv.gz"

var (
	tokensInName = regexp.MustCompile(`(?i)(input|token)_ids`)
	partName     = regexp.MustCompile(`(?i)^(token_ids_)?part[-_][\d_-]+$`)
)

// Probe takes any .npy, so it goes after the probe for numpy's magic.
func Probe(c *format.Candidate) (*format.Header, error) {
	folder, stem := c.File.Folder(), c.Stem()
	switch {
	case c.Ext() == ".npy":
		if err := foreign.Weights(c.Head); err != nil && c.Sibling(listEnding) == nil {
			return nil, err
		}
	case strings.HasSuffix(strings.ToLower(c.File.Name()), listEnding):
		if stem = stem[:len(stem)-len(".csv")]; !isDocumentList(c, stem) {
			return nil, nil
		}
	default:
		return nil, nil
	}
	name := stem + ".npy"
	r := &reader{tokens: folder.File(name), list: folder.File(stem + listEnding)}
	for _, mask := range []string{"label_mask", "labels_mask"} {
		if r.mask == nil && tokensInName.MatchString(stem) {
			r.mask = folder.File(tokensInName.ReplaceAllString(name, mask))
		}
	}
	header := &format.Header{Format: "dolma", Name: name, Files: format.Present(r.tokens, r.list, r.mask), Reader: r}
	if r.list == nil {
		header.Reader = &flat.Stream{File: r.tokens, Mask: r.mask}
	}
	return header, nil
}

// isDocumentList reports whether a .csv.gz, which may be any table, should open
// a shard: the user named it, or it lists a part whose tokens are missing.
func isDocumentList(c *format.Candidate, stem string) bool {
	if c.File.Folder().File(stem+".npy") != nil {
		return c.Named
	}
	return partName.MatchString(stem) && beginsList(c.Head)
}

type reader struct {
	// mask is nil when there is none.
	tokens, list, mask *storage.File
}

func (r *reader) Index(ctx context.Context, task *format.Task) (*dataset.Layout, error) {
	// The width follows from the last row, so the list is read before it is known how many tokens are present.
	layout, _, err := readList(ctx, r.list, math.MaxInt64)
	if err != nil {
		return nil, err
	}
	listed := layout.Index.Tokens()
	count := flat.Count{Tokens: listed}
	if layout.Problem == "" { // A part of the list implies no width.
		count.Types = flat.AnyWidth
	}
	if err := flat.ChooseWidth(layout, r.tokens, task.DType, count); err != nil {
		return nil, err
	}
	width := int64(layout.DType.Size())
	switch present := r.tokens.Size() / width; {
	case listed > present:
		intact, end, err := readList(ctx, r.list, present)
		if err != nil {
			return nil, err
		}
		layout.Index, layout.Private = intact.Index, intact.Private
		layout.Problem = format.PastEnd(r.tokens, intact.Index.Len(), uint64(end*width), uint64(listed*width))
	case layout.Problem == "":
		layout.Faults = append(layout.Faults, format.TrailingBytes(r.tokens, listed*width,
			"Dolma allocates a file in full and trims it when done, so it was probably interrupted or given nothing to write")...)
	}
	flat.AttachMask(layout, r.mask, listed)
	return layout, nil
}

func (r *reader) Columns(layout *dataset.Layout) (dataset.Columns, error) {
	columns := flat.Columns(layout, dataset.Column{Source: r.tokens, DType: layout.DType}, r.mask)
	if len(layout.Private) > 0 {
		columns.DocumentID = packedIDs(layout.Private).at
	}
	return columns, nil
}
