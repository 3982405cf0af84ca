// Package megatron reads the indexed datasets of Megatron-LM, NeMo, GPT-NeoX
// and fairseq: tokens back to back in NAME.bin, described by NAME.idx.
// Integers are little-endian, and the arrays are not aligned.
//
//	"MMIDIDX\0\0"
//	u64     version, 1
//	u8      dtype code, as in [format.DTypeOfCode]
//	u64     N, the number of sequences
//	u64     D, the number of documents plus 1            not in fairseq
//	i32[N]  lengths, in tokens
//	i64[N]  starts, in bytes
//	i64[D]  each document's first sequence, and then N   not in fairseq
//	i8[N]   modes: 0 for text, 1 for an image            optional
//
// The legacy index is:
//
//	"TNTIDX\0\0"
//	u64       version, 1
//	u64, u64  dtype code and element size
//	u64, u64  N, and the number of dimensions in all items: N again
//	u64       D                                          not in fairseq
//	i64[N+1]  each item's first dimension
//	i64[N+1]  starts, in tokens
//	i64[N]    lengths
//	i64[D]    the document table                         not in fairseq
//
// Under a legacy index, fairseq stores each id plus 1. GPT-NeoX keeps labels in
// a second pair of files with the same lengths.
package megatron

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"golang.org/x/sync/errgroup"

	"laltweb/internal/dataset"
	"laltweb/internal/format"
	"laltweb/internal/pool"
	"laltweb/internal/storage"
)

// Probe recognises either file of a pair.
func Probe(c *format.Candidate) (*format.Header, error) {
	var head []byte
	bin, idx := c.File, c.File
	switch c.Ext() {
	case ".bin":
		if idx = c.Sibling(".idx"); idx == nil {
			return nil, nil
		}
	case ".idx":
		bin, head = c.Sibling(".bin"), c.Head
	default:
		return nil, nil
	}
	x, err := readIndex(idx, head)
	switch {
	case errors.Is(err, errUnknownMagic) && (c.File == bin || !c.Named):
		return nil, nil
	case err != nil && c.File == idx && bin != nil && !c.Named:
		return nil, nil // The .bin reports it, once for the pair.
	case err != nil:
		return nil, err
	}
	r := &reader{index: x, bin: bin, labels: findLabels(c)}
	header := &format.Header{
		Format: "megatron", Name: c.Stem() + ".bin", Files: format.Present(bin, idx, r.labels.bin, r.labels.idx),
		Claims: map[string]any{"magic": x.magic}, Reader: r,
	}
	if x.problem == "" {
		header.Claims["n_samples"] = x.sequences
	}
	if x.fairseq {
		header.Format = "fairseq"
	} else if x.entries > 0 {
		header.Claims["n_documents"] = x.entries - 1
	}
	return header, nil
}

type reader struct {
	*index
	bin    *storage.File
	labels labels
}

func (r *reader) Index(ctx context.Context, task *format.Task) (layout *dataset.Layout, err error) {
	layout = &dataset.Layout{Index: &dataset.Index{}, DType: r.dtype, Unit: dataset.Document, Problem: r.problem}
	if r.problem != "" {
		return layout, nil
	}
	var table documents
	var tableRead errgroup.Group
	tableRead.Go(func() error {
		return pool.Recover(func() (err error) {
			table, err = r.readDocuments(ctx)
			return err
		})
	})
	layout.Index, layout.Problem, err = r.indexSequences(ctx, r.bin, task.Advance)
	if err = cmp.Or(tableRead.Wait(), err); err != nil {
		return nil, err
	}
	if r.file.Size() < r.size {
		layout.Problem = r.describeCut(layout.Index.Len())
		return layout, nil
	}
	if layout.Problem == "" {
		r.checkSizes(layout)
	}
	table.describe(layout, r.sequences)
	return layout, cmp.Or(r.readModes(ctx, layout), r.labels.attach(ctx, layout))
}

func (x *index) describeCut(intact int64) string {
	lost := fmt.Sprintf("sample %d is the first that cannot be read", intact)
	if intact == x.sequences {
		lost = "only the document table is lost"
	}
	return fmt.Sprintf("%s needs %d bytes for its %d sequences, but %d are present, and %s; it is cut short, or its header is corrupt",
		x.file.Name(), x.size, x.sequences, x.file.Size(), lost)
}

func (r *reader) checkSizes(layout *dataset.Layout) {
	layout.Faults = format.TrailingBytes(r.bin, layout.Index.Tokens()*int64(r.dtype.Size()),
		"the index does not list them, so files were probably joined with cat, or the index is from another run")
	if extra := r.file.Size() - r.size; extra > 0 && !r.hasModes() && layout.Faults == nil {
		layout.Faults = []dataset.Fault{{Code: "trailing_bytes", Message: fmt.Sprintf(
			"%d bytes follow the arrays in %s, and no loader will read them; files were probably joined with cat", extra, r.file.Name())}}
	}
}

func (r *reader) Columns(layout *dataset.Layout) (dataset.Columns, error) {
	columns := dataset.Columns{IDs: dataset.Column{Source: r.bin, DType: r.dtype}}
	if r.fairseq && r.magic == "TNTIDX" {
		columns.IDs.Source = format.Recoded{Stored: r.bin, Width: r.dtype.Size(), Decode: decrement}
	}
	if layout.LabelType != 0 {
		columns.Labels = dataset.Column{Source: r.labels.bin, DType: layout.LabelType}
	}
	return columns, nil
}

// decrement subtracts 1 from a little-endian integer.
func decrement(element []byte) {
	for i := range element {
		element[i]--
		if element[i] != 0xff {
			return
		}
	}
}
