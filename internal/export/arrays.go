package export

import (
	"context"
	"io"
	"iter"

	"laltweb/internal/tensor"
)

// writePerSample writes an array of an index that has a value for each of the shard's samples. It calls value in their order.
func writePerSample[T int8 | int32 | int64](ctx context.Context, out io.Writer, s *outputShard, value func(index, length int64) int64) error {
	values := make([]T, orderChunk)
	for indices, lengths := range s.chunks(s.shardExtent) {
		for i, index := range indices {
			values[i] = T(value(index, lengths[i]))
		}
		if err := writeValues(ctx, out, values[:len(indices)]); err != nil {
			return err
		}
	}
	return nil
}

func lengthOf(_, length int64) int64 { return length }

// starts returns a function for [writePerSample] that gives where each sample starts, at so many units a token.
func starts(width int64) func(index, length int64) int64 {
	var end int64
	return func(_, length int64) (start int64) {
		start, end = end, end+length*width
		return start
	}
}

// upTo yields the numbers from 0 to last.
func upTo(last int64) iter.Seq[int64] {
	return func(yield func(int64) bool) {
		for n := int64(0); n <= last && yield(n); {
			n++
		}
	}
}

// writeArray writes an array of an index.
func writeArray(ctx context.Context, out io.Writer, values iter.Seq[int64]) error {
	buffer := make([]int64, 0, writeBufferSize/8)
	for value := range values {
		if buffer = append(buffer, value); len(buffer) == cap(buffer) {
			if err := writeValues(ctx, out, buffer); err != nil {
				return err
			}
			buffer = buffer[:0]
		}
	}
	return writeValues(ctx, out, buffer)
}

func writeValues[T tensor.Number](ctx context.Context, out io.Writer, values []T) (err error) {
	if err = ctx.Err(); err == nil {
		_, err = out.Write(tensor.Bytes(values))
	}
	return err
}
