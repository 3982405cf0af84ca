// Package llmc reads the token files of llm.c and modded-nanogpt. The header is
// 256 little-endian i32:
//
//	magic     20240520 for u16 tokens of GPT-2, 20240801 for u32 tokens of Llama 3
//	version   1 and 7 in that order
//	count     of the tokens that follow the header
//	zeros
//
// There is no index. Each document starts with the id 50256 or 128000, and
// shards are cut at a fixed count, so in the middle of a document.
package llmc

import (
	"encoding/binary"
	"fmt"

	"laltweb/internal/format"
	"laltweb/internal/format/flat"
	"laltweb/internal/storage"
	"laltweb/internal/tensor"
)

const headerSize = 1024

var variants = map[uint32]struct {
	version   int32
	dtype     tensor.DType
	startID   int64
	tokenizer string
}{
	20240520: {1, tensor.Uint16, 50256, "gpt2"},
	20240801: {7, tensor.Uint32, 128000, ""},
}

// others are the magics of llm.c's files that are not shards.
var others = map[uint32]format.NotData{
	20240326: "a file of llm.c model weights",
	20240327: "an llm.c debug state",
	20240328: "an llm.c tokenizer",
	20240522: "an llm.c multiple-choice evaluation",
	20240527: "an llm.c training state",
	20240803: "a file of llm.c model weights",
}

// Probe recognises a file by its magic.
func Probe(c *format.Candidate) (*format.Header, error) {
	if len(c.Head) < 4 {
		return nil, nil
	}
	magic := binary.LittleEndian.Uint32(c.Head)
	if what, ok := others[magic]; ok {
		return nil, what
	}
	variant, ok := variants[magic]
	if !ok {
		return nil, nil
	}
	stream := &flat.Stream{File: c.File, Offset: headerSize, DType: variant.dtype, Counted: true, StartID: variant.startID}
	header := &format.Header{
		Format: "llmc", Files: []*storage.File{c.File}, Claims: map[string]any{"magic": int64(magic)},
		Tokenizer: variant.tokenizer, Reader: stream,
	}
	if c.File.Size() < headerSize {
		stream.Problem = format.CutHeader(c.File, headerSize)
		return header, nil
	}
	version, count := int32(binary.LittleEndian.Uint32(c.Head[4:])), int64(int32(binary.LittleEndian.Uint32(c.Head[8:])))
	if version != variant.version {
		return nil, fmt.Errorf("version %d of llm.c's format %d is not supported, only %d", version, magic, variant.version)
	}
	header.Claims["version"], header.Claims["n_tokens"] = int64(version), count
	stream.Tokens = max(count, 0)
	if count < 0 {
		stream.Problem = fmt.Sprintf("the header's token count is negative (%d), so it is corrupt or has overflowed", count)
	}
	return header, nil
}
