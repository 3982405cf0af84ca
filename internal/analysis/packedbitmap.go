package analysis

import (
	"iter"
	"slices"

	"github.com/klauspost/compress/snappy"

	"laltweb/internal/dataset"
	"laltweb/internal/tensor"
)

// A PackedBitmap is a compressed set of samples. It takes little room when few, or nearly all, are in it.
type PackedBitmap struct {
	First int64
	Bits  []byte
}

// PackBitmap compresses a bitmap whose first bit stands for the sample first.
func PackBitmap(b dataset.Bitmap, first int64) PackedBitmap {
	return PackedBitmap{first, slices.Clone(snappy.Encode(nil, tensor.Bytes(b)))}
}

// Samples yields the members in order.
func (p PackedBitmap) Samples() iter.Seq[int64] {
	data, _ := snappy.Decode(nil, p.Bits) // It comes from PackBitmap, or through the cache's checksum.
	return dataset.Bitmap(tensor.Cast[uint64](data)).From(p.First)
}
