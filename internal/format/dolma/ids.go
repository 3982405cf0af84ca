package dolma

import (
	"encoding/binary"
	"errors"
	"slices"
	"sync"

	"github.com/klauspost/compress/zstd"
)

const idsPerBlock = 512

var (
	// The encoder and the decoder are made on first use. Neither fails with these options.
	encoder = sync.OnceValue(func() *zstd.Encoder {
		e, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithAllLitEntropyCompression(true), zstd.WithWindowSize(64<<10))
		return e
	})
	decoder = sync.OnceValue(func() *zstd.Decoder {
		d, _ := zstd.NewReader(nil, zstd.WithDecoderMaxMemory(2*idsPerBlock*maxRow))
		return d
	})

	errBadIDs = errors.New("the stored document ids are malformed")
)

// packedIDs holds the documents' ids, since gzip rules out finding one in the list:
//
//	blocks  each a zstd frame of idsPerBlock ids, every one after its length as a varint
//	u64s    the byte at which each block starts, and the one at which the last ends
type packedIDs []byte

func (p packedIDs) at(sample int64) (string, error) {
	size := uint64(len(p))
	if size < 16 {
		return "", errBadIDs
	}
	entry := binary.LittleEndian.Uint64(p[size-8:]) + 8*uint64(sample/idsPerBlock)
	if entry > size-16 {
		return "", errBadIDs
	}
	from, to := binary.LittleEndian.Uint64(p[entry:]), binary.LittleEndian.Uint64(p[entry+8:])
	if from > to || to > size {
		return "", errBadIDs
	}
	block, err := decoder().DecodeAll(p[from:to], nil)
	for skip := sample % idsPerBlock; err == nil; skip-- {
		length, n := binary.Uvarint(block)
		if n <= 0 || length > uint64(len(block)-n) {
			break
		}
		block = block[n:]
		if skip == 0 {
			return string(block[:length]), nil
		}
		block = block[length:]
	}
	return "", errBadIDs
}

type idPacker struct {
	packed, starts, block []byte
	count                 int
	named                 bool
}

func (p *idPacker) add(id string) {
	p.block = append(binary.AppendUvarint(p.block, uint64(len(id))), id...)
	p.named = p.named || id != ""
	p.count++
	if p.count%idsPerBlock == 0 {
		p.flush()
	}
}

func (p *idPacker) flush() {
	p.starts = binary.LittleEndian.AppendUint64(p.starts, uint64(len(p.packed)))
	p.packed, p.block = encoder().EncodeAll(p.block, p.packed), p.block[:0]
}

// finish returns nil if no document has an id.
func (p *idPacker) finish() packedIDs {
	if !p.named {
		return nil
	}
	p.flush()
	return slices.Concat(p.packed, binary.LittleEndian.AppendUint64(p.starts, uint64(len(p.packed))))
}
