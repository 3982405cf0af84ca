package export

import (
	"context"

	"laltweb/internal/tensor"
)

// headerlessFormat is ids back to back, as in nanoGPT's train.bin.
var headerlessFormat = &format{
	name: "headerless", extension: ".bin",
	types: []tensor.DType{
		tensor.Uint16, tensor.Uint32, tensor.Int32, tensor.Int64, tensor.Uint64, tensor.Int16, tensor.Uint8, tensor.Int8,
	},
	prepare: func(_ context.Context, p *Plan) error {
		p.noteLostBoundaries()
		return nil
	},
	files: func(s *outputShard) []File { return []File{s.idFile(s.name.String(), nil)} },
}

// noteLostBoundaries warns of a format that has no index, where the input has one.
func (p *Plan) noteLostBoundaries() {
	if p.ownFormat() != p.Format {
		p.note("%s has no index, so only a separator among the ids, such as EOS, tells where a sample ends", p.Format)
	}
}
