package export

import (
	"cmp"
	"context"
	"math"

	"laltweb/internal/dataset"
)

// A longSample is read a window at a time, once for each field that it is written in.
type longSample struct {
	data          *dataset.Dataset
	index, window int64
	reader        *dataset.Reader
}

func (l longSample) whole() dataset.Sample { return l.data.Find(l.index, 0, math.MaxInt64) }

// each hands use one window after another. It returns how many tokens it took.
func (l longSample) each(ctx context.Context, extras dataset.Extras, use func(*dataset.Sample) (int, error)) error {
	for start, length := int64(0), l.whole().Length; start < length; {
		window := []dataset.Sample{l.data.Find(l.index, start, l.window)}
		if err := cmp.Or(ctx.Err(), l.reader.Read(window, extras), l.reader.Check()); err != nil {
			return err
		}
		n, err := use(&window[0])
		if err != nil {
			return err
		}
		start += int64(n)
	}
	return nil
}
