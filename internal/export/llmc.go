package export

import (
	"context"
	"math"

	"laltweb/internal/format/llmc"
	"laltweb/internal/tensor"
)

// llmcFormat is the token files of llm.c and modded-nanogpt.
var llmcFormat = &format{
	name: "llmc", extension: ".bin", types: []tensor.DType{tensor.Uint16, tensor.Uint32},
	prepare: checkLLMC,
	files: func(s *outputShard) []File {
		return []File{s.idFile(s.name.String(), llmc.Header(s.DType, s.tokens))}
	},
}

func checkLLMC(_ context.Context, p *Plan) error {
	for _, shard := range p.shards {
		if shard.tokens > math.MaxInt32 {
			return cannotHold("an llm.c file holds at most %d tokens, not %d; give --shard-tokens, such as 100000000", math.MaxInt32, shard.tokens)
		}
	}
	p.noteLostBoundaries()
	return nil
}
