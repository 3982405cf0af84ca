package streaming

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"laltweb/internal/dataset"
	"laltweb/internal/format"
	"laltweb/internal/format/rowwise"
	"laltweb/internal/storage"
)

// spanBytes is how much of a shard is looked at in one go. A packed shard that is no larger is always unpacked to its end.
const spanBytes = 4 << 20

func (s *shard) IndexLists(ctx context.Context, task *format.Task, names []string) (*dataset.Layout, error) {
	done, err := s.content.TakeTurn(ctx)
	if err != nil {
		return nil, err
	}
	defer done()
	schema, err := s.schema()
	if err != nil {
		return nil, err
	}
	rows, offsets, err := s.readOffsets(maxRows)
	if err != nil {
		return nil, err
	}
	size, unpackErr := s.measure(ctx, int64(offsets[rows]))
	if storage.IsReadError(unpackErr) || ctx.Err() != nil {
		return nil, cmp.Or(ctx.Err(), unpackErr)
	}
	intact, damage := checkOffsets(offsets, size)
	x := newIndexer(schema, names, task.DType)
	if !s.content.Packed && !s.content.File.Remote() {
		x.builder.RowTable = offsetsStart
	}
	if err := x.addRows(ctx, s.content, offsets[:intact+1], task); storage.IsReadError(err) || ctx.Err() != nil {
		return nil, cmp.Or(ctx.Err(), err)
	} else if err != nil {
		damage = err
	}
	layout, err := x.finish(names)
	if err != nil {
		return nil, err
	}
	if unpackErr != nil {
		damage = errors.New(rowwise.DescribeUnpackError(s.content.File, unpackErr))
	}
	switch read := x.builder.Len(); {
	case damage != nil && read == rows:
		layout.Problem = fmt.Sprint("its samples may be wrong: ", damage)
	case damage != nil:
		layout.Problem = fmt.Sprintf("%d of its %d samples cannot be read, from sample %d on: %v", rows-read, rows, read, damage)
	case s.rows >= 0 && s.rows != rows:
		layout.Problem = fmt.Sprintf("it has %d samples, but %s says %d; they are from different runs", rows, indexName, s.rows)
	case !s.content.Packed:
		layout.Faults = format.TrailingBytes(s.content.File, int64(offsets[rows]), "the offsets end there, so files were probably joined with cat")
	}
	return layout, nil
}

// measure returns the size of the content, and any damage that ends it. A large
// packed shard of the size that its manifest gives is taken to reach end, so that it need not be unpacked.
func (s *shard) measure(ctx context.Context, end int64) (size int64, err error) {
	switch {
	case !s.content.Packed:
		return s.content.File.Size(), nil
	case end > spanBytes && s.size == s.content.File.Size():
		return end, nil
	}
	buffer := make([]byte, min(int64(s.content.ReadSize()), end+1))
	for err == nil && size <= end && ctx.Err() == nil {
		var n int
		n, err = s.content.ReadAt(buffer, size)
		size += int64(n)
	}
	if errors.Is(err, io.EOF) {
		return size, nil
	}
	return size, err
}

// checkOffsets returns how many rows lie within the content, and what is wrong with the next.
func checkOffsets(offsets []uint32, size int64) (intact int, damage error) {
	for i, end := range offsets[1:] {
		switch start := offsets[i]; {
		case end < start || end-start > rowwise.MaxRow:
			return i, fmt.Errorf("it is said to run from byte %d to byte %d; the offsets are corrupt", start, end)
		case int64(end) > size:
			return i, fmt.Errorf("the offsets call for %d bytes, but %d are present; the file is cut short", max(end, offsets[len(offsets)-1]), size)
		}
	}
	return len(offsets) - 1, nil
}
