// Package litpkds reads the packed datasets of lit-gpt and TinyLlama. Integers
// are little-endian.
//
//	"LITPKDS"
//	u64  version, 1
//	u8   dtype code, as in [format.DTypeOfCode]
//	u64  count of the tokens that follow
//
// There is no index, and documents span files. All files of a set have one
// size: a writer fills its last with one id, and the count includes that filler.
package litpkds

import (
	"bytes"
	"encoding/binary"
	"fmt"

	"laltweb/internal/format"
	"laltweb/internal/format/flat"
	"laltweb/internal/storage"
	"laltweb/internal/tensor"
)

const (
	magic      = "LITPKDS"
	headerSize = 24
)

// Probe recognises a file by its magic.
func Probe(c *format.Candidate) (*format.Header, error) {
	if !bytes.HasPrefix(c.Head, []byte(magic)) {
		return nil, nil
	}
	stream := &flat.Stream{File: c.File, Offset: headerSize, DType: tensor.Uint16, Counted: true, MayHaveFiller: true}
	header := &format.Header{Format: "litpkds", Files: []*storage.File{c.File}, Claims: map[string]any{"magic": magic}, Reader: stream}
	if len(c.Head) < headerSize {
		stream.Problem = format.CutHeader(c.File, headerSize)
		return header, nil
	}
	if version := binary.LittleEndian.Uint64(c.Head[7:]); version != 1 {
		return nil, fmt.Errorf("LITPKDS version %d is not supported, only 1", version)
	}
	var err error
	if stream.DType, err = format.DTypeOfCode(uint64(c.Head[15])); err != nil {
		return nil, err
	}
	if count := binary.LittleEndian.Uint64(c.Head[16:]); count > format.MaxTokens {
		stream.Problem = fmt.Sprintf("the header counts %d tokens in a file of %d bytes, so it is corrupt", count, c.File.Size())
	} else {
		stream.Tokens, header.Claims["n_tokens"] = int64(count), int64(count)
	}
	return header, nil
}
