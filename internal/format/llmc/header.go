package llmc

import (
	"laltweb/internal/tensor"
)

// Header returns that of a file of so many tokens, which are uint16 or uint32.
func Header(dtype tensor.DType, tokens int64) []byte {
	words := make([]int32, headerSize/4)
	for magic, variant := range variants {
		if variant.dtype == dtype {
			words[0], words[1], words[2] = int32(magic), variant.version, int32(tokens)
		}
	}
	return tensor.Bytes(words)
}
