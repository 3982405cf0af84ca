package arrow

import (
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"laltweb/internal/format/columnar"
	"laltweb/internal/tensor"
)

// fixed returns n elements of a buffer.
func (r *arrayReader) fixed(buffer, width int, from, n int64) *memory.Buffer {
	if from|n < 0 || width < 0 || from+n > math.MaxInt64/int64(width+1) {
		panic(errCorruptArray)
	}
	var page columnar.Page
	var data []byte
	if r.err == nil {
		page, r.err = r.locate(r.cursor, buffer, (from+n)*int64(width))
	}
	if r.err == nil {
		data, r.err = r.records.buffers.Read(page, from*int64(width), n*int64(width))
	}
	return memory.NewBufferBytes(data)
}

// bits returns n bits of a bitmap.
func (r *arrayReader) bits(buffer int, from, n int64) *memory.Buffer {
	stored := r.fixed(buffer, 1, from/8, bitutil.BytesForBits(from%8+n)).Bytes()
	shifted := make([]byte, len(stored))
	bitutil.CopyBitmap(stored, int(from%8), int(n), shifted, 0)
	return memory.NewBufferBytes(shifted)
}

// offsets returns those of n rows, made to start at 0, and the stretch of values that they cover.
func (r *arrayReader) offsets(buffer, width int, from, n int64) (offsets *memory.Buffer, start, count int64) {
	if n == 0 {
		return memory.NewBufferBytes(make([]byte, width)), 0, 0 // An empty array need have no offsets.
	}
	if offsets = r.fixed(buffer, width, from, n+1); width == 4 {
		start, count = rebase(tensor.Cast[int32](offsets.Bytes()))
	} else {
		start, count = rebase(tensor.Cast[int64](offsets.Bytes()))
	}
	if count < 0 {
		panic(errCorruptArray)
	}
	return offsets, start, count
}

func rebase[T int32 | int64](offsets []T) (start, count int64) {
	first := offsets[0]
	for i := range offsets {
		offsets[i] -= first
	}
	return int64(first), int64(offsets[len(offsets)-1])
}

// stringViews returns n views, and then of each of their data buffers the stretch that they point into.
func (r *arrayReader) stringViews(buffer, dataBuffers int, valid *memory.Buffer, from, n int64) []*memory.Buffer {
	buffers := []*memory.Buffer{r.fixed(buffer, arrow.ViewHeaderSizeBytes, from, n)}
	views := arrow.ViewHeaderTraits.CastFromBytes(buffers[0].Bytes())
	type stretch struct{ start, end int64 }
	used := make([]stretch, dataBuffers)
	for i := range views {
		view := &views[i]
		if valid != nil && bitutil.BitIsNotSet(valid.Bytes(), i) {
			*view = arrow.ViewHeader{}
		} else if !view.IsInline() {
			s, start := &used[view.BufferIndex()], int64(view.BufferOffset())
			if s.end == 0 || start < s.start {
				s.start = start
			}
			s.end = max(s.end, start+int64(view.Len()))
		}
	}
	for i := range views {
		if view := &views[i]; !view.IsInline() {
			view.SetIndexOffset(view.BufferIndex(), view.BufferOffset()-int32(used[view.BufferIndex()].start))
		}
	}
	for i, s := range used {
		buffers = append(buffers, r.fixed(buffer+1+i, 1, s.start, s.end-s.start))
	}
	return buffers
}
