package format

import (
	"fmt"

	"laltweb/internal/tensor"
)

// DTypeOfCode returns the type that fairseq numbers so, as do the formats that
// descend from it: Megatron's, GPT-NeoX's and LITPKDS. They differ only on the floats.
func DTypeOfCode(code uint64) (tensor.DType, error) {
	types := [...]tensor.DType{
		1: tensor.Uint8, 2: tensor.Int8, 3: tensor.Int16, 4: tensor.Int32, 5: tensor.Int64,
		8: tensor.Uint16, 9: tensor.Uint32, 10: tensor.Uint64,
	}
	switch {
	case code == 6 || code == 7:
		return 0, fmt.Errorf("its dtype code is %d, so it holds floating-point numbers, not token ids", code)
	case code == 0 || code >= uint64(len(types)):
		return 0, fmt.Errorf("its dtype code is %d, which no writer uses; the header is corrupt", code)
	}
	return types[code], nil
}
