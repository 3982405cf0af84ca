package columnar

import (
	"fmt"

	"laltweb/internal/storage"
	"laltweb/internal/tensor"
)

// Values are a decompressed page, ready to yield any stretch of its values.
type Values interface {
	// Read fills dst from a byte of the decoded values. The stretch is whole
	// values, and within those that the [Page] counts.
	Read(dst []byte, offset int64) error
	// Size returns the bytes of memory held.
	Size() int
}

// A Decoder makes the values of a page from its decompressed bytes, less those
// that it skips. [Padding] readable bytes follow them.
type Decoder func(p Page, dtype tensor.DType, data []byte, dictionary Values) (Values, error)

// A LargeDecoder is a [Decoder] for a page that is read in slabs. It reads nothing
// itself, and returns nil if the page's encoding has to be decoded whole.
type LargeDecoder func(p Page, dtype tensor.DType, data *LargePage, dictionary func() (Values, error)) Values

// Decoders are a format's ways to decode its pages.
type Decoders struct {
	Whole Decoder
	Large LargeDecoder
}

// PlainDecoders are those of pages that have no encoding.
var PlainDecoders = Decoders{DecodePlain, decodeLargePlain}

func decodeLargePlain(_ Page, dtype tensor.DType, data *LargePage, _ func() (Values, error)) Values {
	if dtype == tensor.Bool {
		return nil
	}
	return data
}

// decode returns all of a page's values, in the inflater's memory.
func (p Page) decode(file *storage.File, inflater *Inflater, dtype tensor.DType, decode Decoder, dictionaryOf func() (Values, error)) (Values, error) {
	data, err := p.load(file, inflater)
	if err != nil {
		return nil, err
	}
	var dictionary Values
	if p.Dictionary > 0 {
		if dictionary, err = dictionaryOf(); err != nil {
			return nil, fmt.Errorf("its dictionary: %w", err)
		}
	}
	return decode(p, dtype, data[p.Skip:], dictionary)
}

// Plain is little-endian values, back to back.
type Plain []byte

// Read implements [Values].
func (p Plain) Read(dst []byte, offset int64) error {
	copy(dst, p[offset:])
	return nil
}

// Size implements [Values].
func (p Plain) Size() int { return cap(p) }

// Bits is booleans, eight to a byte from the lowest bit up. Each reads as a byte.
type Bits []byte

// At reports whether bit i is set.
func (b Bits) At(i int64) bool { return b[i>>3]>>(i&7)&1 != 0 }

// Read implements [Values].
func (b Bits) Read(dst []byte, offset int64) error {
	for i := range dst {
		if dst[i] = 0; b.At(offset + int64(i)) {
			dst[i] = 1
		}
	}
	return nil
}

// Size implements [Values].
func (b Bits) Size() int { return cap(b) }

// PlainSize returns the bytes that count values take as [Plain], or booleans as [Bits].
func PlainSize(dtype tensor.DType, count int64) int64 {
	if dtype == tensor.Bool {
		return (count + 7) / 8
	}
	return count * int64(dtype.Size())
}

// DecodePlain is the [Decoder] of pages that have no encoding. Indexing must
// have checked that they have [PlainSize] bytes.
func DecodePlain(_ Page, dtype tensor.DType, data []byte, _ Values) (Values, error) {
	if dtype == tensor.Bool {
		return Bits(data), nil
	}
	return Plain(data), nil
}
