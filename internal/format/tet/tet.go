// Package tet lists the tensors of a tetration file, layout 1.
//
//	0    "TETR", u32 version, u32 tensors, u32 flags, u64 index offset, u64 index length
//	32   u64 length of the records; absent if there are no tensors
//	40   a record for each tensor:
//	       u32 name length, u32 dtype, u32 rank, u32 0, the name, zeros to a multiple of 8,
//	       u64 shape[rank], u64 chunk shape[rank]
//	index offset
//	     "TIDX", u32 version, u64 entries, 16 bytes of settings
//	     an entry for each chunk:
//	       u64 tensor, u64 grid position[8], u64 offset, u64 raw length, u64 stored length,
//	       u32 codec (0 raw, 1 zstd), u32 0
//
// Chunks are row-major, and clipped at the tensor's edges: a 2 by 3 tensor of
// 1 to 6 in chunks of 2 by 2 is stored as 1 2 4 5, then 3 6. The optional footer
// of metadata is not read, so a broken one does no harm.
package tet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"laltweb/internal/storage"
	"laltweb/internal/tensor"
)

const (
	superblockSize = 32
	recordsStart   = superblockSize + 8
	recordHead     = 16
	maxRank        = 8
	// maxRecords is ample for the most tensors that a store may hold.
	maxRecords = 256 << 20
)

var le = binary.LittleEndian

var dtypes = map[uint32]tensor.DType{
	1: tensor.Float32, 2: tensor.Float64, 3: tensor.Int32, 4: tensor.Int64, 5: tensor.Uint8,
	6: tensor.Uint16, 7: tensor.Int16, 8: tensor.Uint32, 9: tensor.Float16, 10: tensor.Uint64,
}

// Probe is a [tensor.Probe].
func Probe(file *storage.File, head []byte) *tensor.Store {
	if !bytes.HasPrefix(head, []byte("TETR")) {
		if strings.EqualFold(path.Ext(file.Name()), ".tet") {
			return &tensor.Store{Format: "tet", Damage: fmt.Errorf("%s does not begin with TETR, as a .tet file does", file.Name())}
		}
		return nil
	}
	store := &tensor.Store{Format: "tet"}
	store.Damage = read(store, file, head)
	return store
}

func read(store *tensor.Store, file *storage.File, head []byte) error {
	if err := file.Holds(0, superblockSize); err != nil {
		return err
	}
	count := le.Uint32(head[8:])
	switch version := le.Uint32(head[4:]); {
	case version != 1:
		return fmt.Errorf("%s: layout %d is not supported, only 1", file.Name(), version)
	case count > tensor.MaxTensors:
		return fmt.Errorf("%s claims %d tensors, over the limit of %d", file.Name(), count, tensor.MaxTensors)
	case count == 0:
		return nil
	}
	if err := file.Holds(0, recordsStart); err != nil {
		return err
	}
	length := le.Uint64(head[superblockSize:])
	if length > maxRecords {
		return fmt.Errorf("%s claims %d bytes of records, over the limit of %d", file.Name(), length, maxRecords)
	}
	err := file.View(recordsStart, int64(length), func(records []byte) (err error) {
		for i := range count {
			t := &tensor.Tensor{File: file, Chunks: map[int64]tensor.Chunk{}}
			if records, err = parseRecord(t, records); err != nil {
				return fmt.Errorf("%s: record %d of %d: %w", file.Name(), i, count, err)
			}
			store.Tensors = append(store.Tensors, t)
		}
		return nil
	})
	return errors.Join(err, readIndex(store.Tensors, file, int64(le.Uint64(head[16:]))))
}

func parseRecord(t *tensor.Tensor, data []byte) (rest []byte, err error) {
	if len(data) < recordHead {
		return nil, fmt.Errorf("need %d bytes, but %d are left", recordHead, len(data))
	}
	nameLength, code, rank := int64(le.Uint32(data)), le.Uint32(data[4:]), int64(le.Uint32(data[8:]))
	if rank < 1 || rank > maxRank {
		return nil, fmt.Errorf("the rank is %d, but must be from 1 to %d", rank, maxRank)
	}
	shapes := (recordHead + nameLength + 7) &^ 7
	end := shapes + 2*8*rank
	if end > int64(len(data)) {
		return nil, fmt.Errorf("need %d bytes, but %d are left", end, len(data))
	}
	t.Name, t.DType, t.ForeignType = string(data[recordHead:][:nameLength]), dtypes[code], fmt.Sprint("code ", code)
	lengths := slices.Clone(tensor.Cast[int64](data[shapes:end]))
	t.Shape, t.ChunkShape = lengths[:rank:rank], lengths[rank:]
	for axis, side := range t.ChunkShape {
		if side < 1 && t.Shape[axis] != 0 {
			t.Err = fmt.Errorf("chunks of shape %v cannot tile it", t.ChunkShape)
		}
	}
	return data[end:], nil
}
