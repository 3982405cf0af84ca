package megatron

import (
	"cmp"
	"context"
	"fmt"
	"math/bits"

	"laltweb/internal/dataset"
	"laltweb/internal/format"
	"laltweb/internal/storage"
	"laltweb/internal/tensor"
)

// indexSequences indexes the sequences up to the first that is not in bin, or
// does not start where the one before it ends.
func (x *index) indexSequences(ctx context.Context, bin *storage.File, advance func(int64)) (*dataset.Index, string, error) {
	return format.IndexTable(ctx, x.listed(), format.TableBlock(x.file), func(b *dataset.IndexBuilder, run dataset.Run) (string, error) {
		defer advance(bin.Size() / x.sequences * (run.End - run.First))
		if x.lengths.DType == tensor.Int32 {
			return addSequences[int32](b, x, bin, run)
		}
		return addSequences[int64](b, x, bin, run)
	})
}

func addSequences[T int32 | int64](b *dataset.IndexBuilder, x *index, bin *storage.File, run dataset.Run) (string, error) {
	// The sequence before the run says where the run must start.
	from := max(run.First-1, 0)
	lengths, release, errLengths := format.ReadTable[T](x.file, x.lengths.Offset, from, run.End)
	defer release()
	starts, release, errStarts := format.ReadTable[int64](x.file, x.starts, from, run.End)
	defer release()
	if err := cmp.Or(errLengths, errStarts); err != nil {
		return "", err
	}
	shift := bits.TrailingZeros64(uint64(x.stride)) & 3
	room := bin.Size() / int64(x.dtype.Size()) << shift
	var next int64
	if run.First > 0 {
		next, lengths, starts = starts[0]+int64(lengths[0])<<shift, lengths[1:], starts[1:]
	}
	if next < 0 || next > room {
		return "the damage starts in an earlier run, which says what it is", nil
	}
	starts = starts[:len(lengths)]
	for i, stored := range lengths {
		length := int64(stored)
		if starts[i] != next || uint64(length) > uint64((room-next)>>shift) {
			dataset.AddAll(b, lengths[:i])
			return x.describeDamage(bin, run.First+int64(i), length, starts[i], next), nil
		}
		next += length << shift
	}
	dataset.AddAll(b, lengths)
	return "", nil
}

func (x *index) describeDamage(bin *storage.File, sample, length, start, expected int64) string {
	width := int64(x.dtype.Size())
	switch toBytes := width / x.stride; {
	case length < 0:
		return fmt.Sprintf("sample %d has a negative length (%d) in %s; the index is corrupt there", sample, length, x.file.Name())
	case start != expected:
		cause := "the index is corrupt, or was merged wrongly"
		if int32(start) == int32(expected) || start < 0 {
			cause = "the pointer has probably overflowed 32 bits"
		}
		return fmt.Sprintf("sample %d starts at byte %d according to %s, but those before it end at byte %d of the %d present; %s",
			sample, start*toBytes, x.file.Name(), expected*toBytes, bin.Size(), cause)
	default:
		return format.PastEnd(bin, sample, uint64(start*toBytes+length*width), x.claimedSize())
	}
}

// claimedSize returns the byte at which the last sequence ends, or 0 if that cannot be read.
func (x *index) claimedSize() uint64 {
	var start, length [1]int64
	last, width := x.sequences-1, int64(x.lengths.DType.Size())
	if x.file.ReadFull(tensor.Bytes(start[:]), x.starts+8*last) != nil ||
		x.file.ReadFull(tensor.Bytes(length[:])[:width], x.lengths.Offset+width*last) != nil {
		return 0
	}
	return uint64(max(start[0]/x.stride+length[0], 0)) * uint64(x.dtype.Size())
}
