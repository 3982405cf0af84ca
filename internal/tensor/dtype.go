// Package tensor holds element types and what is done with arrays of them:
// views, selections, folds and vector kernels.
package tensor

// A DType is the type of a stored element. Elements are little-endian.
type DType uint8

// The element types. The zero DType is not one.
const (
	Bool DType = iota + 1
	Uint8
	Int8
	Uint16
	Int16
	Uint32
	Int32
	Uint64
	Int64
	Float16
	BFloat16
	Float32
	Float64
)

var dtypes = [...]struct {
	name string
	size int
}{
	Bool: {"bool", 1}, Uint8: {"uint8", 1}, Int8: {"int8", 1},
	Uint16: {"uint16", 2}, Int16: {"int16", 2},
	Uint32: {"uint32", 4}, Int32: {"int32", 4},
	Uint64: {"uint64", 8}, Int64: {"int64", 8},
	Float16: {"float16", 2}, BFloat16: {"bfloat16", 2},
	Float32: {"float32", 4}, Float64: {"float64", 8},
}

// ParseDType returns the type that has this name in numpy.
func ParseDType(name string) (DType, bool) {
	for t := Bool; t <= Float64; t++ {
		if t.String() == name {
			return t, true
		}
	}
	return 0, false
}

// String returns numpy's name for the type.
func (t DType) String() string { return dtypes[t].name }

// Size returns the bytes in one element.
func (t DType) Size() int { return dtypes[t].size }

// IsInteger reports whether the type can hold token ids.
func (t DType) IsInteger() bool { return Uint8 <= t && t <= Int64 }

// FitsInt32 reports whether int32 holds every value of the type.
func (t DType) FitsInt32() bool { return t <= Int16 || t == Int32 }
