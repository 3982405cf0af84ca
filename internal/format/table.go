package format

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"slices"
	"sync"

	"laltweb/internal/dataset"
	"laltweb/internal/storage"
	"laltweb/internal/tensor"
)

// A stretch of a table is worth a task of its own, yet short enough to take turns.
const (
	minTableStretch = 64 << 10
	maxTableStretch = 4 << 20
)

// TableBlock returns how many entries of a table to read at once: few enough
// for the processor's cache, or enough to be worth a round trip.
func TableBlock(table *storage.File) int64 {
	if table.Remote() {
		return 1 << 20
	}
	return 16 << 10
}

var buffers = sync.Pool{New: func() any { return new([]byte) }}

// ReadTable returns the entries from one up to another of the array at offset.
// They are valid until release, which must be called even after an error.
func ReadTable[T tensor.Number](source dataset.Source, offset, from, to int64) (entries []T, release func(), err error) {
	width := int64(binary.Size(T(0)))
	buffer, size := buffers.Get().(*[]byte), int((to-from)*width)
	*buffer = slices.Grow((*buffer)[:0], size)[:size]
	return tensor.Cast[T](*buffer), func() { buffers.Put(buffer) }, source.ReadFull(*buffer, offset+from*width)
}

// WalkTable hands visit the n entries of the array at offset, a block at a time, until it returns false.
func WalkTable[T tensor.Number](ctx context.Context, table *storage.File, offset, n int64, visit func(first int64, entries []T) bool) error {
	for first, more := int64(0), true; first < n && more; first += TableBlock(table) {
		entries, release, err := ReadTable[T](table, offset, first, min(first+TableBlock(table), n))
		more = err == nil && visit(first, entries)
		if release(); err != nil || ctx.Err() != nil {
			return cmp.Or(err, ctx.Err())
		}
	}
	return nil
}

// IndexTable indexes n samples whose lengths can be looked up in any order. It
// calls add from several goroutines, with runs of at most block samples. Add
// appends their lengths, or stops at a damaged one and says what is wrong with
// it. The index ends at the first such problem.
func IndexTable(
	ctx context.Context, n, block int64, add func(*dataset.IndexBuilder, dataset.Run) (problem string, err error),
) (index *dataset.Index, problem string, err error) {
	size := min(max(n/int64(dataset.Workers())+1, minTableStretch), maxTableStretch)
	count := int((n + size - 1) / size)
	runs, problems := make([]*dataset.Index, count), make([]string, count)
	err = dataset.Parallel(ctx, count, func(_, i int) (err error) {
		var builder dataset.IndexBuilder
		end := min(int64(i+1)*size, n)
		for first := int64(i) * size; first < end && problems[i] == "" && err == nil; first += block {
			problems[i], err = add(&builder, dataset.Run{First: first, End: min(first+block, end)})
		}
		runs[i] = builder.Finish()
		return err
	})
	if err != nil {
		return nil, "", err
	}
	for i, problem := range problems {
		if problem != "" {
			return dataset.Join(runs[:i+1]...), problem, nil
		}
	}
	return dataset.Join(runs...), "", nil
}

// PastEnd is the problem of a sample that lies past the end of its file. It
// ends at byte needed, and the index's last sample at byte total.
func PastEnd(file *storage.File, sample int64, needed, total uint64) string {
	return fmt.Sprintf("the index needs %d bytes of %s, but %d are present; sample %d, which ends at byte %d, is the first that "+
		"cannot be read; the file is cut short, or the index is corrupt", max(needed, total), file.Name(), file.Size(), sample, needed)
}

// TrailingBytes returns the fault of a file that goes on past byte end, if it does.
func TrailingBytes(file *storage.File, end int64, cause string) []dataset.Fault {
	if file.Size() <= end {
		return nil
	}
	return []dataset.Fault{{Code: "trailing_bytes", Message: fmt.Sprintf(
		"%d bytes from byte %d on belong to no sample; %s", file.Size()-end, end, cause)}}
}
