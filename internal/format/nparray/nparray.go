// Package nparray reads a .npy file of integers as a dataset: a vector as a
// stream of tokens, and a matrix as one sample a row. Package npy has the layout.
package nparray

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"laltweb/internal/dataset"
	"laltweb/internal/format"
	"laltweb/internal/format/flat"
	"laltweb/internal/npy"
	"laltweb/internal/storage"
)

// Probe recognises a file by numpy's magic.
func Probe(c *format.Candidate) (*format.Header, error) {
	array, err := npy.ParseHeader(c.File, c.Head)
	switch {
	case errors.Is(err, npy.ErrNotNPY):
		return nil, nil
	case errors.Is(err, npy.ErrDType):
		return nil, format.NotData("an array of something other than integers")
	case err != nil:
		return nil, err
	case !array.DType.IsInteger():
		return nil, format.NotData("an array of " + array.DType.String())
	case len(array.Shape) != 1 && len(array.Shape) != 2:
		return nil, format.NotData(fmt.Sprintf("an array of %d dimensions", len(array.Shape)))
	case len(array.Shape) == 2 && array.Shape[0] > 0 && array.Shape[1] == 0:
		return nil, format.NotData("an array with no columns")
	}

	var source dataset.Source = c.File
	if array.BigEndian {
		source = format.Recoded{Stored: source, Width: array.DType.Size(), Decode: slices.Reverse[[]byte]}
	}
	header := &format.Header{Format: "npy", Files: []*storage.File{c.File}}
	if len(array.Shape) == 1 {
		header.Claims = map[string]any{"n_tokens": array.Shape[0]}
		header.Reader = &flat.Stream{
			File: c.File, Source: source, Offset: array.DataOffset, DType: array.DType, Counted: true, Tokens: array.Shape[0],
		}
	} else {
		header.Claims = map[string]any{"n_samples": array.Shape[0], "n_tokens": array.Shape[0] * array.Shape[1]}
		header.Reader = &matrix{Header: array, file: c.File, source: source, rows: array.Shape[0], columns: array.Shape[1]}
	}
	return header, nil
}

type matrix struct {
	npy.Header
	file          *storage.File
	source        dataset.Source
	rows, columns int64
}

func (m *matrix) Index(ctx context.Context, _ *format.Task) (layout *dataset.Layout, err error) {
	layout = &dataset.Layout{DType: m.DType, Unit: dataset.Window}
	width, intact := int64(m.DType.Size()), m.rows
	size := m.rows * m.columns * width
	if present := (m.file.Size() - m.DataOffset) / width; present < m.rows*m.columns {
		intact = present / m.columns
		if m.Fortran {
			intact = max(present-(m.columns-1)*m.rows, 0) // Each row ends in the last column.
		}
		layout.Problem = format.CutShort(m.file, intact, uint64(m.DataOffset)+uint64(size))
	} else {
		layout.Faults = format.TrailingBytes(m.file, m.DataOffset+size, "numpy.load ignores them, so several arrays were probably saved to one file")
	}
	layout.Index, err = flat.Rows(ctx, intact, m.columns)
	return layout, err
}

func (m *matrix) Columns(*dataset.Layout) (dataset.Columns, error) {
	if !m.Fortran || m.rows <= 1 || m.columns <= 1 {
		return dataset.Columns{IDs: dataset.Column{Source: m.source, DType: m.DType, Offset: m.DataOffset}}, nil
	}
	byRow := transposed{m}
	return dataset.Columns{IDs: dataset.Column{Source: byRow, DType: m.DType}, FileOffset: byRow.fileOffset}, nil
}
