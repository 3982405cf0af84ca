// Package nemo reads the .npy files of packed rows that NeMo writes for
// fine-tuning. After numpy's header comes a pickle of an array of dicts:
//
//	{"input_ids": [1, 52, 2, 1, 7, 2], "loss_mask": [False, True, ...], "seq_start_id": [0, 3]}
//
// Nothing in the pickle is run. A pickle can only be read in order, so it is
// treated as a compressed file: it unpacks to JSON Lines, which package jsonl reads.
package nemo

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"

	"laltweb/internal/format"
	"laltweb/internal/format/jsonl"
	"laltweb/internal/npy"
	"laltweb/internal/pickle"
	"laltweb/internal/storage"
)

const idsKey = "input_ids"

var rowKey = regexp.MustCompile(`input_ids|loss_mask|seq_start_id`)

// numpyNames are what a pickle of arrays and their scalars mentions, under numpy 1 and 2.
var numpyNames = []string{
	"numpy.ndarray", "numpy.dtype",
	"numpy.core.multiarray._reconstruct", "numpy._core.multiarray._reconstruct",
	"numpy.core.multiarray.scalar", "numpy._core.multiarray.scalar",
}

// Probe takes a vector of Python objects whose first has one of NeMo's keys.
func Probe(c *format.Candidate) (*format.Header, error) {
	array, err := npy.ParseHeader(c.File, c.Head)
	if !errors.Is(err, npy.ErrPickled) {
		return nil, nil
	}
	if len(array.Shape) != 1 || !rowKey.Match(c.Head) {
		return nil, format.NotData("a pickled array of Python objects other than NeMo's packed rows (pickles are never run)")
	}
	decode := func(file io.Reader) (io.Reader, error) {
		_, err := io.CopyN(io.Discard, file, array.DataOffset)
		return &lineWriter{rows: pickle.NewStream(file, idsKey, numpyNames...), claimed: array.Shape[0]}, err
	}
	return &format.Header{
		Format: "nemo", Files: []*storage.File{c.File}, Claims: map[string]any{"n_samples": array.Shape[0]},
		Reader: jsonl.NewReader(c.File, decode, "row"),
	}, nil
}

// A lineWriter is an [io.Reader] of a pickle's rows as JSON Lines.
type lineWriter struct {
	rows           *pickle.Stream
	claimed, count int64
	written        int64
	line           bytes.Buffer
}

// A pickle that reuses its values could make any amount of text. A sound one makes a few bytes for each of its own.
const (
	maxGrowth    = 16
	maxExtraText = 64 << 20
)

func (w *lineWriter) Read(dst []byte) (int, error) {
	if w.line.Len() == 0 {
		row, err := w.rows.Next()
		if err != nil && w.count != w.claimed {
			if errors.Is(err, io.EOF) {
				err = fmt.Errorf("the pickle has no more dicts with %q", idsKey)
			}
			return 0, fmt.Errorf("%w, and the header calls for %d rows", err, w.claimed)
		} else if err != nil {
			return 0, err
		}
		w.line.Reset()
		encoder := encoder{text: w.line.AvailableBuffer(), limit: maxExtraText + maxGrowth*w.rows.Offset() - w.written}
		if err := encoder.value(row, 0); err != nil {
			return 0, err
		}
		w.line.Write(append(encoder.text, '\n'))
		w.count, w.written = w.count+1, w.written+int64(w.line.Len())
	}
	return w.line.Read(dst)
}
