package parquet

import (
	"encoding/binary"
	"fmt"

	"github.com/parquet-go/parquet-go/encoding/delta"
	pq "github.com/parquet-go/parquet-go/format"

	"laltweb/internal/format/columnar"
)

// decodeTexts returns the values of a page that holds runs of bytes, each width
// long or, if that is 0, of its own length. Held is the memory that they take outside data.
func decodeTexts(page columnar.Page, width int, data []byte, dictionary [][]byte) (texts [][]byte, held int, err error) {
	switch encoding := pq.Encoding(page.Encoding); {
	case encoding == pq.Plain:
		texts, err = plainTexts(data, width, page.Values)
		return texts, 0, err
	case usesDictionary(encoding) && dictionary == nil:
		return nil, 0, errNoDictionary
	case usesDictionary(encoding) && len(data) > 0:
		runs, err := newHybrid(data[1:], uint(data[0]), page.Values)
		if err != nil {
			return nil, 0, err
		}
		texts = make([][]byte, page.Values)
		return texts, 0, lookUp(runs, texts, dictionary, 0)
	case encoding == pq.ByteStreamSplit && width > 0 && int64(len(data)) == page.Values*int64(width):
		joined := make([]byte, len(data))
		_ = split{data, width}.Read(joined, 0) // It never fails.
		texts, err = plainTexts(joined, width, page.Values)
		return texts, len(joined), err
	case encoding == pq.DeltaLengthByteArray:
		return deltaTexts(new(delta.LengthByteArrayEncoding), data, page.Values)
	case encoding == pq.DeltaByteArray:
		return deltaTexts(new(delta.ByteArrayEncoding), data, page.Values)
	default:
		return nil, 0, fmt.Errorf("it is corrupt, or its encoding, %v, is not supported for text", encoding)
	}
}

func plainTexts(data []byte, width int, count int64) ([][]byte, error) {
	texts := make([][]byte, 0, min(count, int64(len(data))))
	for range count {
		length := width
		if width == 0 && len(data) >= 4 {
			length, data = int(binary.LittleEndian.Uint32(data)), data[4:]
		} else if width == 0 {
			return nil, errNoValues
		}
		if length > len(data) {
			return nil, errNoValues
		}
		texts, data = append(texts, data[:length]), data[length:]
	}
	return texts, nil
}

type deltaEncoding interface {
	EstimateDecodeByteArraySize(src []byte) int
	DecodeByteArray(dst, src []byte, offsets []uint32) ([]byte, []uint32, error)
}

func deltaTexts(encoding deltaEncoding, data []byte, count int64) (texts [][]byte, held int, err error) {
	if err := checkDeltaCount(data, count); err != nil {
		return nil, 0, err
	}
	if size := encoding.EstimateDecodeByteArraySize(data); size > columnar.MaxPageSize {
		return nil, 0, fmt.Errorf("its values take %d bytes, over the limit of %d; write smaller pages", size, columnar.MaxPageSize)
	}
	joined, offsets, err := encoding.DecodeByteArray(nil, data, nil)
	if err != nil {
		return nil, 0, err
	} else if int64(len(offsets)) != count+1 {
		return nil, 0, errNoValues
	}
	for i := range count {
		texts = append(texts, joined[offsets[i]:offsets[i+1]])
	}
	return texts, cap(joined), nil
}
