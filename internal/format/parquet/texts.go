package parquet

import (
	"encoding/binary"
	"fmt"

	"github.com/parquet-go/parquet-go/encoding/delta"
	pq "github.com/parquet-go/parquet-go/format"

	"laltweb/internal/format/columnar"
)

// texts are the values of a page that holds runs of bytes.
type texts interface {
	// Size returns the bytes of memory held.
	Size() int
	// read fills dst with the values from first on.
	read(dst [][]byte, first int64) error
}

// A textDictionary is the texts of a dictionary page.
type textDictionary interface {
	texts
	// lookUp sets each of dst to the value that the indices from first on name.
	lookUp(dst [][]byte, indices *hybrid, first int64) error
}

// heldTexts are texts that are all in memory, in so many bytes.
type heldTexts struct {
	values [][]byte
	bytes  int
}

func (h heldTexts) Size() int { return h.bytes + 24*cap(h.values) }

func (h heldTexts) read(dst [][]byte, first int64) error {
	copy(dst, h.values[first:])
	return nil
}

func (h heldTexts) lookUp(dst [][]byte, indices *hybrid, first int64) error {
	return lookUp(indices, dst, h.values, first)
}

// indexedTexts are texts given by their places in a dictionary.
type indexedTexts struct {
	indices    *hybrid
	dictionary textDictionary
}

// Size counts the dictionary too, which may outlive its own place in the cache.
func (x indexedTexts) Size() int { return x.indices.Size() + x.dictionary.Size() }

func (x indexedTexts) read(dst [][]byte, first int64) error {
	return x.dictionary.lookUp(dst, x.indices, first)
}

// decodeTexts returns the values of a whole page, each width long or, if that is 0, of its own length.
func decodeTexts(page columnar.Page, width int, data []byte, dictionary textDictionary) (texts, error) {
	switch encoding := pq.Encoding(page.Encoding); {
	case encoding == pq.Plain:
		values, err := plainTexts(data, width, page.Values)
		return heldTexts{values, int(page.Skip) + cap(data)}, err
	case usesDictionary(encoding) && dictionary == nil:
		return nil, errNoDictionary
	case usesDictionary(encoding) && len(data) > 0:
		indices, err := newHybrid(data[1:], uint(data[0]), page.Values)
		return indexedTexts{indices, dictionary}, err
	case encoding == pq.ByteStreamSplit && width > 0 && int64(len(data)) == page.Values*int64(width):
		joined := make([]byte, len(data))
		_ = split{data, width}.Read(joined, 0) // It never fails.
		values, err := plainTexts(joined, width, page.Values)
		return heldTexts{values, len(joined)}, err
	case encoding == pq.DeltaLengthByteArray:
		return deltaTexts(new(delta.LengthByteArrayEncoding), data, page.Values)
	case encoding == pq.DeltaByteArray:
		return deltaTexts(new(delta.ByteArrayEncoding), data, page.Values)
	default:
		return nil, fmt.Errorf("it is corrupt, or its encoding, %v, is not supported for text", encoding)
	}
}

func plainTexts(data []byte, width int, count int64) ([][]byte, error) {
	values := make([][]byte, 0, min(count, int64(len(data))))
	for range count {
		text, size := plainText(data, width)
		if size == 0 {
			return nil, errNoValues
		}
		values, data = append(values, text), data[size:]
	}
	return values, nil
}

// plainText returns the value that starts data, and its stored size, which is 0 if it is cut.
func plainText(data []byte, width int) (text []byte, size int) {
	start, end := 0, width
	if width == 0 {
		if start = 4; len(data) < start {
			return nil, 0
		}
		end = start + int(binary.LittleEndian.Uint32(data))
	}
	if end > len(data) {
		return nil, 0
	}
	return data[start:end], end
}

type deltaEncoding interface {
	EstimateDecodeByteArraySize(src []byte) int
	DecodeByteArray(dst, src []byte, offsets []uint32) ([]byte, []uint32, error)
}

func deltaTexts(encoding deltaEncoding, data []byte, count int64) (texts, error) {
	if err := checkDeltaCount(data, count); err != nil {
		return nil, err
	}
	if size := encoding.EstimateDecodeByteArraySize(data); size > columnar.MaxPageSize {
		return nil, fmt.Errorf("its values take %d bytes, over the limit of %d; write smaller pages", size, columnar.MaxPageSize)
	}
	joined, offsets, err := encoding.DecodeByteArray(nil, data, nil)
	if err != nil {
		return nil, err
	} else if int64(len(offsets)) != count+1 {
		return nil, errNoValues
	}
	values := make([][]byte, count)
	for i := range values {
		values[i] = joined[offsets[i]:offsets[i+1]]
	}
	return heldTexts{values, cap(joined)}, nil
}
