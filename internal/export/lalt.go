package export

import (
	"context"
	"math"
	"strings"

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
	header := append([]byte(strings.ToUpper(s.Format)), tensor.Bytes([]int32{int32(s.samples), int32(s.Data.VocabSize)})...)
	return []File{s.tokenFile(s.name.String(), tokenFile{header: header, dtype: s.DType, lengthFirst: true})}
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
