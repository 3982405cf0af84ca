package export

import (
	"context"
	"io"
	"iter"

	"laltweb/internal/tensor"
)

// perSample yields a value for each of the shard's samples, in order.
func (s *outputShard) perSample(value func(index, length int64) int64) iter.Seq[int64] {
	return func(yield func(int64) bool) {
		for index, length := range s.inOrder(s.shardExtent) {
			if !yield(value(index, length)) {
				return
			}
		}
	}
}

// runningTotals yields the sum of the first n values, for each n from first, which is 0 or 1, to last.
func runningTotals(values iter.Seq[int64], first, last int64) iter.Seq[int64] {
	return func(yield func(int64) bool) {
		if first == 0 && !yield(0) {
			return
		}
		var total, n int64
		for value := range values {
			if total, n = total+value, n+1; n > last || !yield(total) {
				return
			}
		}
	}
}

// writeArray writes values as an array of an index stores them.
func writeArray[T int8 | int32 | int64](ctx context.Context, out io.Writer, values iter.Seq[int64]) (err error) {
	buffer := make([]T, 0, writeBufferSize/4)
	flush := func() error {
		if err = ctx.Err(); err == nil {
			_, err = out.Write(tensor.Bytes(buffer))
		}
		buffer = buffer[:0]
		return err
	}
	for value := range values {
		if buffer = append(buffer, T(value)); len(buffer) == cap(buffer) && flush() != nil {
			return err
		}
	}
	return flush()
}

func lengthOf(_, length int64) int64 { return length }
