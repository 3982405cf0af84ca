// Package flat reads tokens that lie back to back in a file. It cuts a
// [Stream], which has no index, into samples, and it decides the width of
// tokens in a file that does not record it.
package flat

import (
	"cmp"
	"context"
	"fmt"

	"laltweb/internal/dataset"
	"laltweb/internal/format"
	"laltweb/internal/storage"
	"laltweb/internal/tensor"
)

// A Stream is the reader of a shard that has no index.
type Stream struct {
	File *storage.File
	// Source presents the file's bytes, if they are not little-endian.
	Source dataset.Source
	// Offset is the byte at which the tokens start.
	Offset int64
	// DType is 0 when the file does not record it.
	DType tensor.DType
	// Counted is set when the header counts the tokens, as Tokens. Otherwise they fill the file.
	Counted bool
	Tokens  int64
	// StartID is the id with which the format starts each document, or 0 if it has none.
	StartID int64
	// MayHaveFiller is set when the writer may have filled the file's end with one id.
	MayHaveFiller bool
	// Mask has a byte for each token, or is nil.
	Mask *storage.File
	// Problem is damage that the probe has found.
	Problem string
}

// column returns the tokens, read as dtype unless the file knows better.
func (s *Stream) column(dtype tensor.DType) column {
	c := column{Column: dataset.Column{Source: s.Source, DType: cmp.Or(s.DType, dtype), Offset: s.Offset}, remote: s.File.Remote()}
	if c.Source == nil {
		c.Source = s.File
	}
	c.tokens = max(s.File.Size()-s.Offset, 0) / c.width()
	if s.Counted {
		c.tokens = min(c.tokens, s.Tokens)
	}
	return c
}

// Index implements [format.Reader].
func (s *Stream) Index(ctx context.Context, task *format.Task) (layout *dataset.Layout, err error) {
	c := s.column(task.Plan.DType)
	layout = &dataset.Layout{DType: c.DType, Unit: dataset.Document, Problem: s.Problem}
	if s.DType == 0 {
		if layout.Faults, err = checkWidth(s.File, c.DType); err != nil {
			return nil, err
		}
	}
	cutShort := s.Counted && c.tokens < s.Tokens
	var filler int64
	if s.MayHaveFiller && !cutShort {
		if filler, err = c.filler(ctx, task.Plan); err != nil {
			return nil, err
		}
	}
	if task.Plan.SeqLen > 0 {
		err = cutWindows(ctx, layout, c.tokens, filler, task.Plan.SeqLen, cutShort)
	} else {
		err = cutDocuments(ctx, layout, c, filler, task, cutShort)
	}
	if err != nil {
		return nil, err
	}
	s.checkSize(layout, c)
	AttachMask(layout, s.Mask, c.tokens)
	return layout, nil
}

func cutWindows(ctx context.Context, layout *dataset.Layout, tokens, filler, length int64, cutShort bool) (err error) {
	if cutShort {
		tokens -= tokens % length
	}
	layout.Unit = dataset.Window
	if layout.Index, err = Rows(ctx, tokens/length, length); err != nil {
		return err
	}
	if short := tokens % length; short > 0 {
		layout.Index = dataset.Join(layout.Index, single(short))
	}
	if filler > 0 {
		layout.Unjudged = []dataset.Run{{First: (tokens - filler) / length, End: layout.Index.Len()}}
	}
	return nil
}

func cutDocuments(ctx context.Context, layout *dataset.Layout, c column, filler int64, task *format.Task, cutShort bool) (err error) {
	c.tokens -= filler
	cut := splitter{column: c, separator: task.Plan.Separator, leads: task.Plan.SeparatorLeads, dropTail: cutShort}
	if layout.Index, err = cut.split(ctx, stretchTokens, task.Advance); err != nil {
		return err
	}
	// Writers cut such streams at a fixed size, even between the training and the validation set.
	layout.CutStart, layout.CutEnd = true, filler == 0
	if n := layout.Index.Len(); filler > 0 {
		layout.Index, layout.Unjudged = dataset.Join(layout.Index, single(filler)), []dataset.Run{{First: n, End: n + 1}}
	}
	return nil
}

// checkSize compares the file's size with that of its tokens.
func (s *Stream) checkSize(layout *dataset.Layout, c column) {
	switch end := c.byteOf(c.tokens); {
	case s.Problem != "":
	case s.Counted && c.tokens < s.Tokens:
		layout.Problem = format.CutShort(s.File, layout.Index.Len(), uint64(c.byteOf(s.Tokens)))
	case s.Counted:
		layout.Faults = append(layout.Faults, format.TrailingBytes(s.File, end,
			"the header does not count them, so files were probably joined with cat")...)
	case end < s.File.Size():
		layout.Problem = fmt.Sprintf("the last token, which follows the %d samples, needs %d bytes, but %d are present; "+
			"the file is cut short, or it is not %s and needs --dtype", layout.Index.Len(), c.width(), s.File.Size()-end, c.DType)
	}
}

// Columns implements [format.Reader].
func (s *Stream) Columns(layout *dataset.Layout) (dataset.Columns, error) {
	return Columns(layout, s.column(layout.DType).Column, s.Mask), nil
}

// Rows returns the index of n samples of one length.
func Rows(ctx context.Context, n, length int64) (*dataset.Index, error) {
	index, _, err := format.IndexTable(ctx, n, n, func(b *dataset.IndexBuilder, run dataset.Run) (string, error) {
		for range run.End - run.First {
			b.Add(length)
		}
		return "", nil
	})
	return index, err
}

func single(length int64) *dataset.Index {
	var b dataset.IndexBuilder
	b.Add(length)
	return b.Finish()
}
