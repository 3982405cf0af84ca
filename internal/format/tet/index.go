package tet

import (
	"errors"
	"fmt"
	"sync"

	"github.com/klauspost/compress/zstd"

	"laltweb/internal/storage"
	"laltweb/internal/tensor"
)

const (
	indexHead     = 32
	entrySize     = 104
	entriesAtOnce = 1 << 15
	maxEntries    = 1 << 24

	codecRaw  = 0
	codecZstd = 1
	// maxZstdRatio is that of a 4-byte block that repeats one byte 128 Ki times.
	maxZstdRatio = 1 << 15
)

// readIndex gives tensors their chunks, as far as the index is intact.
func readIndex(tensors []*tensor.Tensor, file *storage.File, offset int64) error {
	var head [indexHead]byte
	if err := file.ReadFull(head[:], offset); err != nil {
		return err
	}
	if string(head[:8]) != "TIDX\x01\x00\x00\x00" {
		return fmt.Errorf("%s: there is no chunk index of version 1 at offset %d", file.Name(), offset)
	}
	claimed := le.Uint64(head[8:])
	if claimed > maxEntries {
		return fmt.Errorf("%s claims %d chunks, over the limit of %d", file.Name(), claimed, maxEntries)
	}
	offset += indexHead
	present := min(int64(claimed), (file.Size()-offset)/entrySize)
	for first := int64(0); first < present; first += entriesAtOnce {
		err := file.View(offset+first*entrySize, min(entriesAtOnce, present-first)*entrySize, func(entries []byte) error {
			for ; len(entries) > 0; entries = entries[entrySize:] {
				if id := le.Uint64(entries); id < uint64(len(tensors)) {
					addChunk(tensors[id], entries[8:entrySize])
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return file.Holds(offset, int64(claimed)*entrySize)
}

// addChunk gives a tensor the chunk of an index entry. It passes over an entry outside the grid. If it was meant for a place
// inside, that chunk is then reported missing.
func addChunk(t *tensor.Tensor, entry []byte) {
	if t.Err != nil || t.DType == 0 {
		return
	}
	fields := tensor.Cast[int64](entry)
	number, size := int64(0), int64(t.DType.Size())
	for axis, length := range t.Shape {
		side, position := t.ChunkShape[axis], fields[axis]
		if length <= 0 || position < 0 || position > (length-1)/side {
			return
		}
		number = number*((length-1)/side+1) + position
		size *= min(side, length-position*side)
	}
	chunk := tensor.Chunk{Offset: fields[maxRank], Length: fields[maxRank+2]}
	raw, codec := fields[maxRank+1], le.Uint32(entry[8*(maxRank+3):])
	switch _, repeated := t.Chunks[number]; {
	case repeated:
		chunk.Err = errors.New("it is in the index twice")
	case raw != size:
		chunk.Err = fmt.Errorf("its shape needs %d bytes, but the index gives it %d", size, raw)
	case codec == codecZstd && chunk.Length < size/maxZstdRatio:
		chunk.Err = fmt.Errorf("%d bytes of zstd cannot hold the %d that its shape needs", chunk.Length, size)
	case codec == codecZstd:
		chunk.Decode = decompress
	case codec != codecRaw:
		chunk.Err = fmt.Errorf("codec %d is not supported, only 0 (raw) and 1 (zstd)", codec)
	}
	t.Chunks[number] = chunk
}

// decoder never grows the buffer that it is given, whatever a frame claims.
var decoder = sync.OnceValues(func() (*zstd.Decoder, error) {
	return zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecodeAllCapLimit(true))
})

func decompress(dst, stored []byte) error {
	d, err := decoder()
	if err != nil {
		return err
	}
	out, err := d.DecodeAll(stored, dst[:0:len(dst)])
	switch {
	case errors.Is(err, zstd.ErrDecoderSizeExceeded):
		return fmt.Errorf("its zstd data holds more than the %d bytes that its shape needs", len(dst))
	case err != nil:
		return fmt.Errorf("its zstd data is damaged: %w", err)
	case len(out) != len(dst):
		return fmt.Errorf("its shape needs %d bytes, but its zstd data holds %d", len(dst), len(out))
	case &out[0] != &dst[0]:
		copy(dst, out)
	}
	return nil
}
