package parquet

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/parquet-go/parquet-go/encoding/delta"
	pq "github.com/parquet-go/parquet-go/format"

	"laltweb/internal/format/columnar"
	"laltweb/internal/tensor"
)

// fastparquetPadding is the zeros that fastparquet adds to a page.
const fastparquetPadding = 8

var decoders = columnar.Decoders{Whole: decode, Large: decodeLarge}

var errNoValues = errors.New("it ends before its values")

var errNoDictionary = errors.New("it needs a dictionary, but the column has none")

// checkValues checks what can be checked of a page of numbers without reading them.
func checkValues(page columnar.Page, dtype tensor.DType, hasDictionary bool) error {
	needed, present := columnar.PlainSize(dtype, page.Values), page.Size-page.Skip
	switch encoding := pq.Encoding(page.Encoding); {
	case encoding == pq.Plain || encoding == pq.ByteStreamSplit && dtype != tensor.Bool:
		if extra := present - needed; page.Values < 0 || extra != 0 && (extra != fastparquetPadding || encoding != pq.Plain) {
			return fmt.Errorf("its %d values need %d bytes, but it has %d", page.Values, needed, present)
		}
	case usesDictionary(encoding):
		if !hasDictionary {
			return errNoDictionary
		}
	case encoding == pq.DeltaBinaryPacked && dtype.IsInteger():
		if needed > columnar.MaxPageSize {
			return fmt.Errorf("its values take %d bytes, over the limit of %d; write smaller pages", needed, columnar.MaxPageSize)
		}
	case encoding == pq.RLE && dtype == tensor.Bool:
	default:
		return fmt.Errorf("its encoding, %v, is not supported for %v", encoding, dtype)
	}
	return nil
}

// decode is the [columnar.Decoder] of the pages that checkValues has passed.
func decode(page columnar.Page, dtype tensor.DType, data []byte, dictionary columnar.Values) (columnar.Values, error) {
	switch pq.Encoding(page.Encoding) {
	case pq.RLEDictionary, oldDictionary: // The bit width, then runs of indices.
		if len(data) < 1 {
			return nil, errNoValues
		}
		runs, err := newHybrid(data[1:], uint(data[0]), page.Values)
		return indexed{runs, dictionary.(columnar.Plain), dtype.Size()}, err
	case pq.RLE: // A u32 length, then runs of booleans.
		if len(data) < 4 {
			return nil, errNoValues
		}
		runs, err := newHybrid(data[4:], 1, page.Values)
		return indexed{runs, []byte{0, 1}, 1}, err
	case pq.ByteStreamSplit:
		return split{data, dtype.Size()}, nil
	case pq.DeltaBinaryPacked:
		return decodeDeltas(data, dtype, page.Values)
	default:
		return columnar.DecodePlain(page, dtype, data, nil)
	}
}

// indexed is values given by their places in a dictionary.
type indexed struct {
	*hybrid
	dictionary []byte
	valueSize  int
}

// Size counts the dictionary too, which may outlive its own place in the cache.
func (x indexed) Size() int { return x.hybrid.Size() + len(x.dictionary) }

func (x indexed) Read(dst []byte, offset int64) error {
	switch first := offset / int64(x.valueSize); x.valueSize {
	case 1:
		return lookUp(x.hybrid, dst, x.dictionary, first)
	case 2:
		return lookUp(x.hybrid, tensor.Cast[uint16](dst), tensor.Cast[uint16](x.dictionary), first)
	case 4:
		return lookUp(x.hybrid, tensor.Cast[uint32](dst), tensor.Cast[uint32](x.dictionary), first)
	default:
		return lookUp(x.hybrid, tensor.Cast[uint64](dst), tensor.Cast[uint64](x.dictionary), first)
	}
}

// split is the first byte of every value, then the second of every value, and so on.
type split struct {
	data      []byte
	valueSize int
}

func (s split) Size() int { return cap(s.data) }

func (s split) Read(dst []byte, offset int64) error {
	size := s.valueSize
	for k := range size {
		stream := s.data[k*(len(s.data)/size)+int(offset)/size:]
		for i, b := range stream[:len(dst)/size] {
			dst[i*size+k] = b
		}
	}
	return nil
}

// decodeDeltas decodes a whole page, since each value depends on all before it.
func decodeDeltas(data []byte, dtype tensor.DType, count int64) (columnar.Values, error) {
	if err := checkDeltaCount(data, count); err != nil {
		return nil, err
	}
	var encoding delta.BinaryPackedEncoding
	if dtype.Size() == 4 {
		values, err := encoding.DecodeInt32(nil, data)
		return columnar.Plain(tensor.Bytes(values)), err
	}
	values, err := encoding.DecodeInt64(nil, data)
	return columnar.Plain(tensor.Bytes(values)), err
}

// checkDeltaCount checks the third of the varints in front of deltas, which is a count that the library allocates.
func checkDeltaCount(data []byte, count int64) error {
	var claimed uint64
	for range 3 {
		var size int
		if claimed, size = binary.Uvarint(data); size <= 0 {
			return errNoValues
		}
		data = data[size:]
	}
	if claimed != uint64(count) {
		return fmt.Errorf("it should have %d values, but claims %d", count, claimed)
	}
	return nil
}
