package rowwise

import (
	"laltweb/internal/format/jsonvalue"
	"laltweb/internal/format/pagecache"
	"laltweb/internal/tensor"
)

// longList is the most values of a list in text that are passed to reach one.
const longList = 16 << 10

// TextDType returns the type in which [Text] yields numbers of these kinds.
func TextDType(kinds jsonvalue.Kinds) tensor.DType { return (kinds | jsonvalue.Int).DType() }

// TextExtent returns where the elements of a JSON list lie, in a text that starts at offset.
func TextExtent(offset int64, list jsonvalue.Value) Extent {
	if list.Kind != jsonvalue.List {
		return Extent{Offset: offset}
	}
	return Extent{Offset: offset + int64(list.Start) + 1, Size: int64(list.End - list.Start - 1), Length: list.Length}
}

// Text returns the encoding of a JSON list's elements.
func Text(dtype tensor.DType) Encoding {
	return Encoding{Commas: true, Decode: func(dst, stored []byte, skip int64) bool {
		if dtype == tensor.Float64 {
			return jsonvalue.DecodeFloats(tensor.Cast[float64](dst), stored, skip)
		}
		return jsonvalue.DecodeIntegers(tensor.Cast[int64](dst), stored, skip)
	}}
}

// checkpoints are the offsets of every longList-th value of a list.
type checkpoints []int64

func (c checkpoints) Size() int { return 8 * cap(c) }

// narrow cuts a piece of a long list down to the checkpoints around it. A scan
// takes such a list in fragments, and would otherwise parse all of it for each.
func (s *listSource) narrow(row int64, whole piece) (piece, error) {
	offsets, err := pagecache.Get(s.owner, row, func() (checkpoints, error) { return s.findCheckpoints(whole.offset, whole.size) })
	from, to := whole.skip/longList, (whole.skip+int64(len(whole.dst))/s.width+longList-1)/longList
	if err != nil {
		return whole, err
	} else if from >= int64(len(offsets)) {
		return whole, errRowChanged
	}
	end := whole.offset + whole.size
	if to < int64(len(offsets)) {
		end = offsets[to]
	}
	return piece{whole.dst, offsets[from], end - offsets[from], whole.skip % longList}, nil
}

func (s *listSource) findCheckpoints(offset, size int64) (checkpoints, error) {
	offsets, buffer, commas := checkpoints{offset}, make([]byte, s.content.ReadSize()), 0
	for end := offset + size; offset < end; offset += int64(len(buffer)) {
		text := buffer[:min(int64(len(buffer)), end-offset)]
		if err := s.content.ReadFull(text, offset); err != nil {
			return nil, err
		}
		for i, b := range text {
			if b == ']' {
				return offsets, nil
			} else if b != ',' {
				continue
			}
			if commas++; commas%longList == 0 {
				offsets = append(offsets, offset+int64(i)+1)
			}
		}
	}
	return offsets, nil
}
