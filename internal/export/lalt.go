package export

import (
	"context"
	"encoding/binary"
	"math"
	"strings"

	"laltweb/internal/dataset"
	"laltweb/internal/tensor"
)

// The layout is specified in package lalt, which reads it.
var (
	laltFormat   = newLALTFormat("lalt", tensor.Int32)
	lalt16Format = newLALTFormat("lalt16", tensor.Uint16)
)

// ambiguousCount is the low half of a sample count whose bytes spell "16".
const ambiguousCount = '1' | '6'<<8

func newLALTFormat(name string, dtype tensor.DType) *format {
	return &format{
		name: name, extension: ".bin", namedBy: []string{"." + name},
		types: []tensor.DType{dtype}, prepare: checkLALT, files: laltFiles,
	}
}

func laltFiles(s *outputShard) []File {
	appendCount := func(dst []byte, n int64) []byte { return binary.LittleEndian.AppendUint32(dst, uint32(n)) }
	return []File{s.tokenFile(s.name.String(), tokenFile{
		header:     appendCount(appendCount([]byte(strings.ToUpper(s.Format)), s.samples), s.Data.VocabSize),
		tokenBytes: int64(s.DType.Size()), sampleBytes: 4,
		encode: func(dst []byte, sample *dataset.Sample) []byte {
			if sample.Start == 0 {
				dst = appendCount(dst, sample.Length)
			}
			return appendValues(dst, s.DType, sample.Tokens)
		},
	})}
}

func checkLALT(_ context.Context, p *Plan) error {
	if size := p.Data.VocabSize; size <= 0 {
		return cannotHold("a LALT header holds the vocabulary size, which is unknown; give --vocab-size or --tokenizer, or choose another format")
	} else if size > math.MaxInt32 {
		return cannotHold("a LALT header cannot hold the vocabulary size %d; give another --vocab-size", size)
	}
	for _, shard := range p.shards {
		if n := shard.samples; n > math.MaxInt32 {
			return cannotHold("a LALT file holds at most %d samples, not %d; give --shard-tokens, or choose another format", math.MaxInt32, n)
		} else if p.Format == "lalt" && uint16(n) == ambiguousCount {
			return cannotHold("a LALT file of %d samples (%d modulo 65536) would begin with the bytes LALT16, and loaders would misread it; "+
				"choose the format lalt16 or jsonl, or filter out a sample", n, ambiguousCount)
		}
	}
	return p.checkLengths(math.MaxInt32)
}
