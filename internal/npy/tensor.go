package npy

import (
	"context"
	"errors"
	"io"
	"path"
	"strings"

	"laltweb/internal/storage"
	"laltweb/internal/tensor"
)

// Probe is a [tensor.Probe]. The file's one tensor is named after it.
func Probe(file *storage.File, head []byte) *tensor.Store {
	header, err := ParseHeader(file, head)
	if errors.Is(err, ErrNotNPY) {
		return nil
	} else if err != nil {
		return &tensor.Store{Format: "npy", Damage: err}
	}
	t := &tensor.Tensor{
		Name: strings.TrimSuffix(file.Name(), path.Ext(file.Name())), File: file,
		DType: header.DType, Shape: header.Shape, BigEndian: header.BigEndian, ColumnMajor: header.Fortran,
	}
	t.Data = tensor.Chunk{Offset: header.DataOffset, Length: t.Size()}
	return &tensor.Store{Format: "npy", Tensors: []*tensor.Tensor{t}}
}

// Size returns the bytes that [Write] writes.
func Size(s *tensor.Selection) int64 {
	t := writtenAs(s.DType())
	return int64(len(AppendHeader(nil, t, s.Shape()...))) + s.Count()*int64(t.Size())
}

// writtenAs widens bfloat16, which numpy lacks.
func writtenAs(t tensor.DType) tensor.DType {
	if t == tensor.BFloat16 {
		return tensor.Float32
	}
	return t
}

// Write streams a selection as a row-major file. It writes nothing until the
// first elements have been read.
func Write(ctx context.Context, w io.Writer, s *tensor.Selection) error {
	t := writtenAs(s.DType())
	header := AppendHeader(nil, t, s.Shape()...)
	write := func(data []byte) error {
		for _, part := range [][]byte{header, data} {
			if _, err := w.Write(part); err != nil {
				return err
			}
		}
		header = nil
		return nil
	}
	if s.Count() == 0 {
		return write(nil)
	}
	return s.Stream(ctx, func(values tensor.Values) error {
		if values.DType == t {
			return write(values.Data)
		}
		for floats := range tensor.Blocks[float32](values) {
			if err := write(tensor.Bytes(floats)); err != nil {
				return err
			}
		}
		return nil
	})
}
