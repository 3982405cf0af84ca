// Package lalt reads LALT and LALT16 files. Integers are little-endian.
//
//	magic    "LALT" or "LALT16"
//	i32      number of samples
//	i32      vocabulary size
//	records  for each sample an i32 length, then that many ids:
//	         i32 in LALT, u16 in LALT16
//
// One sample [7, 9] with a vocabulary of 10 is, as LALT16:
//
//	4c 41 4c 54 31 36  01 00 00 00  0a 00 00 00  02 00 00 00  07 00  09 00
//
// A LALT file whose count is 13873 modulo 65536 also begins with "LALT16".
package lalt

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"strings"

	"laltweb/internal/dataset"
	"laltweb/internal/format"
	"laltweb/internal/pool"
	"laltweb/internal/storage"
	"laltweb/internal/tensor"
)

// lengthSize is the bytes of a record's length.
const lengthSize = 4

// A reader is one interpretation of a file.
type reader struct {
	file  *storage.File
	magic string
	dtype tensor.DType
	// samples and vocabSize are the header's, and 0 if it is cut.
	samples, vocabSize int64
}

func newReader(c *format.Candidate, magic string, dtype tensor.DType) *reader {
	r := &reader{file: c.File, magic: magic, dtype: dtype}
	if fields := c.Head[len(magic):]; len(fields) >= 8 {
		r.samples = int64(int32(binary.LittleEndian.Uint32(fields)))
		r.vocabSize = int64(int32(binary.LittleEndian.Uint32(fields[4:])))
	}
	return r
}

func (r *reader) headerSize() int64 { return int64(len(r.magic)) + 8 }

// Probe recognises both variants.
func Probe(c *format.Candidate) (*format.Header, error) {
	if !bytes.HasPrefix(c.Head, []byte("LALT")) {
		return nil, nil
	}
	r := newReader(c, "LALT", tensor.Int32)
	if bytes.HasPrefix(c.Head, []byte("LALT16")) {
		var err error
		if r, err = disambiguate(newReader(c, "LALT16", tensor.Uint16), r); err != nil {
			return nil, err
		}
	}
	claims := map[string]any{"magic": r.magic}
	if c.File.Size() >= r.headerSize() {
		claims["n_samples"], claims["n_vocab"] = r.samples, r.vocabSize
	}
	return &format.Header{
		Format: strings.ToLower(r.magic), Files: []*storage.File{c.File},
		Claims: claims, VocabSize: max(r.vocabSize, 0), Reader: r,
	}, nil
}

// disambiguate returns the reading whose records end exactly at the end of the
// file, or else the one that gets through more of them. The wrong reading
// nearly always fails within a few records, so both are tried a little at a time.
func disambiguate(narrow, wide *reader) (*reader, error) {
	for budget := int64(4); ; budget *= 8 {
		a, errA := narrow.walk(context.Background(), narrow.headerSize(), narrow.file.Size(), min(budget, narrow.samples), nil)
		b, errB := wide.walk(context.Background(), wide.headerSize(), wide.file.Size(), min(budget, wide.samples), nil)
		if err := cmp.Or(errA, errB); err != nil {
			return nil, err
		}
		switch nA, nB := a.index.Len(), b.index.Len(); {
		case nA == narrow.samples && a.end == narrow.file.Size():
			return narrow, nil
		case nB == wide.samples && b.end == wide.file.Size():
			return wide, nil
		case nA == budget && nB == budget:
		case nB > nA || nB == nA && nA > 0 && b.end > a.end:
			return wide, nil
		default:
			return narrow, nil
		}
	}
}

func (r *reader) Index(ctx context.Context, task *format.Task) (*dataset.Layout, error) {
	layout := &dataset.Layout{Index: &dataset.Index{}, DType: r.dtype, Unit: dataset.Document}
	size := r.file.Size()
	if size < r.headerSize() {
		layout.Problem = fmt.Sprintf("the file is cut inside its header, which needs %d bytes; %d are present", r.headerSize(), size)
		return layout, nil
	}
	if r.samples < 0 {
		layout.Problem = fmt.Sprintf("the header's sample count is negative (%d), so it is corrupt or has overflowed", r.samples)
		return layout, nil
	}
	all, err := r.walkAll(ctx, planFor(size, r.samples, pool.Workers(), r.file.Caching), task.Advance)
	if err != nil {
		return nil, err
	}
	layout.Index = all.index
	if all.index.Len() < r.samples {
		var cause string
		cause, err = r.describeDamage(all.index.Len(), all.end)
		layout.Problem = fmt.Sprintf("%s; so %d of its %d samples cannot be read", cause, r.samples-all.index.Len(), r.samples)
	} else {
		layout.Faults = format.TrailingBytes(r.file, all.end, fmt.Sprintf(
			"no loader reads past the %d that the header counts, so files were probably joined with cat", r.samples))
	}
	return layout, err
}

// describeDamage says why the record at offset cannot be read.
func (r *reader) describeDamage(sample, offset int64) (string, error) {
	where := fmt.Sprintf("sample %d of %d, at byte %d,", sample, r.samples, offset)
	present := r.file.Size() - offset
	if present < lengthSize {
		return fmt.Sprintf("%s needs %d bytes for its length, but %d are present; the file is cut short, or the header's count is wrong",
			where, lengthSize, present), nil
	}
	var field [lengthSize]byte
	if err := r.file.ReadFull(field[:], offset); err != nil {
		return "", err
	}
	length := lengthAt(field[:], 0)
	if length < 0 {
		return fmt.Sprintf("%s has a negative length (%d); the file is corrupt there", where, length), nil
	}
	needed := lengthSize + length*int64(r.dtype.Size())
	return fmt.Sprintf("%s needs %d bytes for its %d tokens, but %d are present; the file is cut short, or that length is corrupt",
		where, needed, length, present), nil
}

func (r *reader) Columns(*dataset.Layout) (dataset.Columns, error) {
	return dataset.Columns{
		IDs: dataset.Column{Source: r.file, DType: r.dtype, Offset: r.headerSize()},
		Gap: int64(lengthSize / r.dtype.Size()),
	}, nil
}
