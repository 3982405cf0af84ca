package format

import (
	"cmp"
	"context"
	"encoding/binary"
	"sync"

	"laltweb/internal/dataset"
	"laltweb/internal/pool"
	"laltweb/internal/storage"
	"laltweb/internal/tensor"
)

// These bound the entries that one task indexes: enough to be worth a task, yet few enough that jobs take turns.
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
	buffer := buffers.Get().(*[]byte)
	*buffer = tensor.Resize(*buffer, int((to-from)*width))
	return tensor.Cast[T](*buffer), func() { buffers.Put(buffer) }, source.ReadFull(*buffer, offset+from*width)
}

// WalkTable hands visit the n entries of the array at offset, block of them at a time, until it returns false.
func WalkTable[T tensor.Number](ctx context.Context, source dataset.Source, offset, n, block int64, visit func(first int64, entries []T) bool) error {
	for first, more := int64(0), true; first < n && more; first += block {
		entries, release, err := ReadTable[T](source, offset, first, min(first+block, n))
		more = err == nil && visit(first, entries)
		release()
		if err != nil || ctx.Err() != nil {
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
	size := min(max(n/int64(pool.Workers())+1, minTableStretch), maxTableStretch)
	count := int((n + size - 1) / size)
	runs, problems := make([]*dataset.Index, count), make([]string, count)
	err = pool.Parallel(ctx, count, func(_, i int) (err error) {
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
