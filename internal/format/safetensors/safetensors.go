// Package safetensors lists the tensors of a safetensors file or sharded model.
//
// A file is a u64 header length, the header, and the data. The header is a JSON
// object, and its offsets count from its own end:
//
//	{"__metadata__": {"format": "pt"},
//	 "bias": {"dtype": "F32", "shape": [2], "data_offsets": [0, 8]}}
//
// A sharded model has a NAME.safetensors.index.json, whose weight_map names the
// file of each tensor.
package safetensors

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"laltweb/internal/storage"
	"laltweb/internal/tensor"
)

const (
	name        = "safetensors"
	indexSuffix = ".safetensors.index.json"

	lengthSize = 8
	// maxHeader is the limit of the format's own library.
	maxHeader = 100_000_000
)

var dtypes = map[string]tensor.DType{
	"BOOL": tensor.Bool, "U8": tensor.Uint8, "I8": tensor.Int8, "U16": tensor.Uint16, "I16": tensor.Int16,
	"U32": tensor.Uint32, "I32": tensor.Int32, "U64": tensor.Uint64, "I64": tensor.Int64,
	"F16": tensor.Float16, "BF16": tensor.BFloat16, "F32": tensor.Float32, "F64": tensor.Float64,
}

var foreignTypes = map[string]string{"F8_E4M3": "float8_e4m3fn", "F8_E5M2": "float8_e5m2", "C64": "complex64"}

// Probe is a [tensor.Probe]. The format has no magic, so a file with another
// extension must start like a header and describe a tensor there.
func Probe(file *storage.File, head []byte) *tensor.Store {
	if IsIndex(file.Name()) {
		return readIndex(file)
	}
	named := strings.HasSuffix(strings.ToLower(file.Name()), "."+name)
	if !named && !bytes.HasPrefix(head[min(len(head), lengthSize-4):], []byte("\x00\x00\x00\x00{\"")) {
		return nil
	}
	tensors, err := readHeader(file)
	if !named && len(tensors) == 0 {
		return nil
	}
	return &tensor.Store{Format: name, Tensors: tensors, Damage: err}
}

// readHeader returns the tensors in the order of their data.
func readHeader(file *storage.File) ([]*tensor.Tensor, error) {
	var prefix [lengthSize]byte
	if err := file.ReadFull(prefix[:], 0); err != nil {
		return nil, err
	}
	length := binary.LittleEndian.Uint64(prefix[:])
	if length > maxHeader {
		return nil, fmt.Errorf("%s: the header claims %d bytes, over the limit of %d", file.Name(), length, maxHeader)
	}
	var entries map[string]json.RawMessage
	err := file.View(lengthSize, int64(length), func(header []byte) error {
		if err := json.Unmarshal(header, &entries); err != nil {
			return fmt.Errorf("%s: the header is not a JSON object: %w", file.Name(), err)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	delete(entries, "__metadata__")
	if len(entries) > tensor.MaxTensors {
		return nil, fmt.Errorf("%s has %d tensors, over the limit of %d", file.Name(), len(entries), tensor.MaxTensors)
	}
	tensors := make([]*tensor.Tensor, 0, len(entries))
	for key, entry := range entries {
		t := &tensor.Tensor{Name: key, File: file}
		t.Err = describe(t, entry, lengthSize+int64(length))
		tensors = append(tensors, t)
	}
	slices.SortFunc(tensors, func(a, b *tensor.Tensor) int {
		return cmp.Or(cmp.Compare(a.Data.Offset, b.Data.Offset), strings.Compare(a.Name, b.Name))
	})
	return tensors, nil
}

func describe(t *tensor.Tensor, encoded json.RawMessage, dataStart int64) error {
	var entry struct {
		DType   string  `json:"dtype"`
		Shape   []int64 `json:"shape"`
		Offsets []int64 `json:"data_offsets"`
	}
	if err := json.Unmarshal(encoded, &entry); err != nil {
		return fmt.Errorf("its entry in the header is malformed: %w", err)
	}
	t.DType, t.Shape = dtypes[entry.DType], entry.Shape
	t.ForeignType = cmp.Or(foreignTypes[entry.DType], strings.ToLower(entry.DType))
	if len(entry.Offsets) != 2 || entry.Offsets[0] < 0 || entry.Offsets[1] < entry.Offsets[0] {
		return fmt.Errorf("its data_offsets, %v, are not a start and an end", entry.Offsets[:min(len(entry.Offsets), 4)])
	}
	t.Data = tensor.Chunk{Offset: dataStart + entry.Offsets[0], Length: entry.Offsets[1] - entry.Offsets[0]}
	return nil
}
