package export

import (
	"context"
	"encoding/binary"
	"io"
	"math"
	"slices"

	"laltweb/internal/analysis"
	"laltweb/internal/dataset"
	"laltweb/internal/pool"
	"laltweb/internal/tensor"
	"laltweb/internal/tensor/kernel"
)

// The layout is specified in package lalt, which reads it.

// ambiguousCount is the low half of a sample count whose bytes spell "16".
const ambiguousCount = '1' | '6'<<8

func (f File) laltHeader() []byte {
	header := []byte("LALT")
	if f.Format == LALT16 {
		header = []byte("LALT16")
	}
	return appendLALTLength(appendLALTLength(header, f.Len()), f.Data.VocabSize)
}

func appendLALTLength(dst []byte, n int64) []byte {
	return binary.LittleEndian.AppendUint32(dst, uint32(n))
}

func appendLALTIDs[T int32 | int64](dst []byte, ids []T, format Format) []byte {
	if format == LALT16 {
		return appendAs[uint16](dst, ids)
	}
	return appendAs[int32](dst, ids)
}

func appendAs[To uint16 | int32, From int32 | int64](dst []byte, ids []From) []byte {
	start, size := len(dst), len(ids)*binary.Size(To(0))
	dst = slices.Grow(dst, size)[:start+size]
	kernel.Convert(tensor.Cast[To](dst[start:]), ids)
	return dst
}

func (l longSample) writeLALT(ctx context.Context, out io.Writer, format Format) error {
	encoded := appendLALTLength(nil, l.whole().Length)
	return l.each(ctx, dataset.Extras{}, func(window *dataset.Sample) (int, error) {
		encoded = appendLALTIDs(encoded, window.Tokens, format)
		_, err := out.Write(encoded)
		encoded = encoded[:0]
		return len(window.Tokens), err
	})
}

func (f File) checkLALTHeader() error {
	switch n, size := f.Len(), f.Data.VocabSize; {
	case size <= 0:
		return unfit("a LALT header holds the vocabulary size, which is unknown; give --vocab-size or --tokenizer, or choose the format jsonl")
	case size > math.MaxInt32:
		return unfit("a LALT header cannot hold the vocabulary size %d; give another --vocab-size", size)
	case n > math.MaxInt32:
		return unfit("a LALT file holds at most %d samples, not %d; export fewer, or choose the format jsonl", math.MaxInt32, n)
	case f.Format == LALT && uint16(n) == ambiguousCount:
		return unfit("a LALT file of %d samples (%d modulo 65536) would begin with the bytes LALT16, and loaders would misread it; "+
			"choose the format lalt16 or jsonl, or filter out a sample", n, ambiguousCount)
	}
	return nil
}

func (f File) checkLALTRecords(ctx context.Context, progress *dataset.Progress) error {
	type task struct {
		dataset.Part
		base int64
	}
	var tasks []task
	overlong := f.Data.Lengths.Within(dataset.Range{Lo: math.MaxInt32 + 1, Hi: math.MaxInt64}).Samples() > 0
	for number, shard := range f.Data.Shards {
		base := f.Data.FirstSample(number)
		for i := int64(0); overlong && i < shard.Samples().Len(); i++ {
			if _, length := shard.Samples().Span(i); length > math.MaxInt32 && f.has(base+i) {
				return unfit("sample %d has %d tokens, and a LALT record holds at most %d; leave it out with length, or choose the format jsonl",
					base+i, length, math.MaxInt32)
			}
		}
		if t := shard.DType; t == tensor.Uint8 || t == tensor.Uint16 || f.Format == LALT && t.FitsInt32() {
			continue
		}
		for _, part := range shard.Parts() {
			tasks = append(tasks, task{part, base})
			progress.Expect(part.Tokens)
		}
	}
	scanners := make([]dataset.Scanner, pool.Workers())
	return pool.Parallel(ctx, len(tasks), func(worker, i int) error {
		scanners[worker].Progress = progress
		return scanners[worker].Scan(ctx, tasks[i].Part, func(b *dataset.Block) error {
			return f.checkLALTIDs(b, tasks[i].base, tasks[i].Shard.DType)
		})
	})
}

func (f File) checkLALTIDs(b *dataset.Block, base int64, stored tensor.DType) error {
	lowest, highest, advice := int64(math.MinInt32), int64(math.MaxInt32), "jsonl"
	if f.Format == LALT16 {
		lowest, highest, advice = 0, math.MaxUint16, "lalt or jsonl"
	}
	if stored == tensor.Uint64 {
		lowest = 0 // Its upper half reads as negative.
	}
	if len(b.IDs) == 0 {
		return nil
	}
	if lo, hi := kernel.MinMax(b.IDs); !b.Wide() && int64(lo) >= lowest && int64(hi) <= highest {
		return nil
	}
	for i := range b.Len() {
		index := base + b.First + int64(i)
		if !f.has(index) {
			continue
		}
		for at := b.Starts[i]; at < b.Ends[i]; at++ {
			if id := b.Exact(int(at)); id < lowest || id > highest {
				digits := analysis.Naming{Unsigned: stored == tensor.Uint64}.Digits(id)
				return unfit("sample %d has the id %s at position %d, which %s cannot hold; choose the format %s",
					index, digits, b.Offset+int64(at-b.Starts[i]), f.Format, advice)
			}
		}
	}
	return nil
}
