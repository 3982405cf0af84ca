package export

import (
	"archive/zip"
	"cmp"
	"io"
	"slices"

	"laltweb/internal/dataset"
	"laltweb/internal/npy"
	"laltweb/internal/tensor"
)

// A Batch is samples that have been read, to be written as padded matrices.
type Batch struct {
	Samples []dataset.Sample
	// Width is the length of a row, and at least that of the longest sample.
	Width int
	PadID int64
	// TimeMajor puts positions on the first axis.
	TimeMajor bool
	// Wide writes int64 and not int32. See [NeedsInt64].
	Wide bool
}

// NeedsInt64 reports whether the dataset's stored type can hold ids that int32
// cannot. It goes by the type so that all batches of a dataset are alike.
func NeedsInt64(d *dataset.Dataset) bool {
	return slices.ContainsFunc(d.Shards, func(s *dataset.Shard) bool { return !s.Failed && !s.DType.FitsInt32() })
}

// WriteNPY writes the matrix of ids.
func (b *Batch) WriteNPY(w io.Writer) error {
	return b.writeMatrix(w, b.PadID, func(s *dataset.Sample) []int64 { return s.Tokens })
}

// WriteNPZ writes the arrays that a training step takes.
func (b *Batch) WriteNPZ(w io.Writer) error {
	archive := zip.NewWriter(w)
	var err error
	add := func(name string, write func(io.Writer) error) {
		if err == nil {
			var member io.Writer
			if member, err = archive.CreateHeader(&zip.FileHeader{Name: name + ".npy", Method: zip.Store}); err == nil {
				err = write(member)
			}
		}
	}
	add("input_ids", b.WriteNPY)
	add("attention_mask", func(w io.Writer) error { return b.writeMatrix(w, 0, attentionOf) })
	add("lengths", func(w io.Writer) error { return b.writeVector(w, func(s *dataset.Sample) int64 { return s.Length }) })
	add("indices", func(w io.Writer) error { return b.writeVector(w, func(s *dataset.Sample) int64 { return s.Index }) })
	if slices.ContainsFunc(b.Samples, func(s dataset.Sample) bool { return s.Labels != nil }) {
		add("labels", func(w io.Writer) error { return b.writeMatrix(w, dataset.IgnoredLabel, labelsOf) })
	}
	return cmp.Or(err, archive.Close())
}

func (b *Batch) writeVector(w io.Writer, value func(*dataset.Sample) int64) error {
	values := make([]int64, len(b.Samples))
	for i := range values {
		values[i] = value(&b.Samples[i])
	}
	_, err := w.Write(append(npy.AppendHeader(nil, tensor.Int64, int64(len(values))), tensor.Bytes(values)...))
	return err
}

func (b *Batch) writeMatrix(w io.Writer, pad int64, row func(*dataset.Sample) []int64) error {
	if b.Wide {
		return writePadded(w, b, tensor.Int64, pad, row)
	}
	return writePadded(w, b, tensor.Int32, int32(pad), row)
}

func writePadded[T int32 | int64](w io.Writer, b *Batch, dtype tensor.DType, pad T, row func(*dataset.Sample) []int64) error {
	matrix := tensor.NewMatrix[T](len(b.Samples), b.Width)
	padding := slices.Repeat([]T{pad}, b.Width)
	for i := range b.Samples {
		values := row(&b.Samples[i])
		tensor.Convert(matrix.Row(i), tensor.Int64, tensor.Bytes(values))
		copy(matrix.Row(i)[len(values):], padding)
	}
	if b.TimeMajor {
		matrix = matrix.Transposed()
	}
	if _, err := w.Write(npy.AppendHeader(nil, dtype, int64(matrix.Rows()), int64(matrix.Cols()))); err != nil {
		return err
	}
	_, err := matrix.WriteTo(w)
	return err
}
