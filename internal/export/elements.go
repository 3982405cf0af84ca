package export

import (
	"bufio"
	"math"
	"strconv"

	"laltweb/internal/tensor"
)

// WriteElements writes a tensor's values as JSON, separated by commas. Integers
// keep every digit, and floats read back as the float64 that equals them. As
// with any [bufio.Writer], a failure shows when out is flushed.
func WriteElements(out *bufio.Writer, values tensor.Values) {
	switch t := values.DType; {
	case t == tensor.Bool:
		writeElements(out, values, func(dst []byte, x uint8) []byte { return strconv.AppendBool(dst, x != 0) })
	case t == tensor.Uint64:
		writeElements(out, values, func(dst []byte, x uint64) []byte { return strconv.AppendUint(dst, x, 10) })
	case t.IsInteger():
		writeElements(out, values, func(dst []byte, x int64) []byte { return strconv.AppendInt(dst, x, 10) })
	default:
		writeElements(out, values, appendFloat)
	}
}

func writeElements[T tensor.Number](out *bufio.Writer, values tensor.Values, appendOne func([]byte, T) []byte) {
	separator := ""
	for block := range tensor.Blocks[T](values) {
		for _, x := range block {
			if _, err := out.Write(appendOne(append(out.AvailableBuffer(), separator...), x)); err != nil {
				return
			}
			separator = ","
		}
	}
}

// A Float is one that need not be finite to be JSON.
type Float float64

// MarshalJSON implements [encoding/json.Marshaler].
func (f Float) MarshalJSON() ([]byte, error) { return appendFloat(nil, float64(f)), nil }

func appendFloat(dst []byte, x float64) []byte {
	switch {
	case math.IsNaN(x):
		return append(dst, `"NaN"`...)
	case math.IsInf(x, 1):
		return append(dst, `"Infinity"`...)
	case math.IsInf(x, -1):
		return append(dst, `"-Infinity"`...)
	case x == 0 || 1e-6 <= math.Abs(x) && math.Abs(x) < 1<<53:
		return strconv.AppendFloat(dst, x, 'f', -1, 64)
	}
	return strconv.AppendFloat(dst, x, 'e', -1, 64)
}
