package onnx

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"

	"google.golang.org/protobuf/encoding/protowire"

	"laltweb/internal/storage"
	"laltweb/internal/tensor"
)

const (
	tensorDims     = 1
	tensorType     = 2
	tensorFloats   = 4
	tensorInt32s   = 5
	tensorInt64s   = 7
	tensorName     = 8
	tensorRaw      = 9
	tensorDoubles  = 10
	tensorUint64s  = 11
	tensorExternal = 13
	tensorLocation = 14

	pairKey   = 1
	pairValue = 2

	// maxDims is more than any tensor that can be read has.
	maxDims = 256
)

var dtypes = map[uint64]tensor.DType{
	1: tensor.Float32, 2: tensor.Uint8, 3: tensor.Int8, 4: tensor.Uint16, 5: tensor.Int16, 6: tensor.Int32, 7: tensor.Int64,
	9: tensor.Bool, 10: tensor.Float16, 11: tensor.Float64, 12: tensor.Uint32, 13: tensor.Uint64, 16: tensor.BFloat16,
}

var foreignTypes = map[uint64]string{
	8: "string", 14: "complex64", 15: "complex128", 17: "float8_e4m3fn", 18: "float8_e4m3fnuz", 19: "float8_e5m2",
	20: "float8_e5m2fnuz", 21: "uint4", 22: "int4", 23: "float4_e2m1fn", 24: "float8_e8m0fnu", 25: "uint2", 26: "int2",
}

// listOf returns the field that holds a type's values when raw_data does not.
// int32_data serves all the narrow types, with 16-bit floats as their bits.
func listOf(t tensor.DType) (protowire.Number, protowire.Type) {
	switch t {
	case tensor.Float32:
		return tensorFloats, protowire.Fixed32Type
	case tensor.Float64:
		return tensorDoubles, protowire.Fixed64Type
	case tensor.Int64:
		return tensorInt64s, protowire.VarintType
	case tensor.Uint32, tensor.Uint64:
		return tensorUint64s, protowire.VarintType
	default:
		return tensorInt32s, protowire.VarintType
	}
}

func (m *model) tensor(message extent) *tensor.Tensor {
	t := &tensor.Tensor{File: m.file}
	var lists [tensorUint64s + 1]list
	var raw *field
	var pairs externalData
	for f := range m.fields(message) {
		switch f.number {
		case tensorDims:
			for n := range m.numbers(f, protowire.VarintType, m.shortBytes) {
				t.Shape = append(t.Shape[:min(len(t.Shape), maxDims)], int64(n))
			}
		case tensorType:
			t.DType, t.ForeignType = dtypes[f.value], cmp.Or(foreignTypes[f.value], fmt.Sprint("code ", f.value))
		case tensorName:
			t.Name = m.text(f)
		case tensorRaw:
			raw = &f
		case tensorFloats, tensorInt32s, tensorInt64s, tensorDoubles, tensorUint64s:
			lists[f.number].add(f)
		case tensorExternal:
			m.pair(f.extent, &pairs)
		case tensorLocation:
			t.External = f.value == 1
		}
	}
	switch number, kind := listOf(t.DType); {
	case t.External:
		t.Err = m.locate(t, pairs)
	case raw != nil:
		t.Data = tensor.Chunk{Offset: raw.start, Length: raw.end - raw.start}
	case lists[number].fields > 0 && t.DType != 0:
		lists[number].kind = kind
		t.Data = lists[number].chunk(t)
	}
	return t
}

type externalData struct{ location, offset, length string }

func (m *model) pair(pair extent, into *externalData) {
	var key, value string
	for f := range m.fields(pair) {
		if f.isBytes(pairKey) {
			key = m.text(f)
		} else if f.isBytes(pairValue) {
			value = m.text(f)
		}
	}
	switch key {
	case "location":
		into.location = value
	case "offset":
		into.offset = value
	case "length":
		into.length = value
	}
}

type located struct {
	file *storage.File
	err  error
}

func (m *model) locate(t *tensor.Tensor, data externalData) error {
	offset, offsetErr := strconv.ParseInt(cmp.Or(data.offset, "0"), 10, 64)
	length, lengthErr := strconv.ParseInt(cmp.Or(data.length, fmt.Sprint(t.Size())), 10, 64)
	if offsetErr != nil || lengthErr != nil || offset < 0 || length < 0 {
		return fmt.Errorf("its external offset %.40q and length %.40q are not both sizes", data.offset, data.length)
	}
	t.Data = tensor.Chunk{Offset: offset, Length: length}
	if data.location == "" {
		return errors.New("its external data has no location")
	}
	found, known := m.external[data.location]
	if !known {
		if found.file, found.err = m.file.Folder().Inside(data.location, m.file); found.err == nil {
			m.parts, found.err = append(m.parts, found.file), found.file.CheckNotPlaceholder()
		} else {
			found.err = fmt.Errorf("its external data: %w", found.err)
		}
		m.external[data.location] = found
	}
	t.File = found.file
	return found.err
}
