// Package npy reads and writes numpy's array files.
//
// A file is a header and then the elements, with no gaps:
//
//	"\x93NUMPY"
//	u8 major, u8 minor version
//	u16 (version 1) or u32 (versions 2 and 3) length of the text
//	the text, a Python literal padded with spaces and ended by a newline:
//	{'descr': '<f4', 'fortran_order': False, 'shape': (3, 4), }
//
// descr is a byte order, a kind and a width. numpy has no bfloat16; ml_dtypes
// saves it as '<V2', whereas two opaque bytes are '|V2'.
package npy

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"laltweb/internal/storage"
	"laltweb/internal/tensor"
)

const (
	magic = "\x93NUMPY"
	// maxText is far above what an array of plain numbers needs.
	maxText = 1 << 20
	// dataAlignment is the multiple to which numpy pads a header.
	dataAlignment = 64
)

// ErrNotNPY reports a file that does not begin with numpy's magic.
var ErrNotNPY = errors.New("not a .npy file")

// ErrDType reports an array whose elements are not plain numbers.
var ErrDType = errors.New("not supported")

// ErrPickled is the [ErrDType] of an array of Python objects. It comes with a header that lacks only its DType.
var ErrPickled = fmt.Errorf(`arrays of the object (pickled) dtype "|O" are %w`, ErrDType)

// A Header describes the array in a file.
type Header struct {
	DType     tensor.DType
	BigEndian bool
	// Fortran is set when the first axis varies fastest.
	Fortran    bool
	Shape      []int64
	DataOffset int64
}

var codes = [...]string{
	tensor.Bool: "b1", tensor.Uint8: "u1", tensor.Int8: "i1", tensor.Uint16: "u2", tensor.Int16: "i2",
	tensor.Uint32: "u4", tensor.Int32: "i4", tensor.Uint64: "u8", tensor.Int64: "i8",
	tensor.Float16: "f2", tensor.BFloat16: "V2", tensor.Float32: "f4", tensor.Float64: "f8",
}

var unsupportedKinds = map[byte]string{
	'c': "complex", 'U': "string", 'S': "bytes", 'V': "opaque",
	'M': "datetime", 'm': "timedelta", 'f': "extended float",
}

var (
	descrField = regexp.MustCompile(`['"]descr['"]\s*:\s*(?:['"]([<>|=]?)([^'"]+)['"]|\[)`)
	orderField = regexp.MustCompile(`['"]fortran_order['"]\s*:\s*(True|False)\b`)
	shapeField = regexp.MustCompile(`['"]shape['"]\s*:\s*\(([^)]*)\)`)
)

// ParseHeader reads a header of version 1 to 3, given the file's first bytes: at
// least 12 if it has that many. It reads only if the header goes on past them.
// The array's size in bytes is known to fit in an int64, but the file may hold less.
func ParseHeader(file *storage.File, head []byte) (Header, error) {
	if !bytes.HasPrefix(head, []byte(magic)) {
		return Header{}, ErrNotNPY
	}
	if err := file.Holds(0, int64(len(magic)+6)); err != nil {
		return Header{}, err
	}
	var start, length int64
	switch major := head[6]; major {
	case 1:
		start, length = 10, int64(binary.LittleEndian.Uint16(head[8:]))
	case 2, 3:
		start, length = 12, int64(binary.LittleEndian.Uint32(head[8:]))
	default:
		return Header{}, fmt.Errorf("%s: .npy version %d is not supported, only 1 to 3", file.Name(), major)
	}
	if length > maxText {
		return Header{}, fmt.Errorf("%s: the .npy header claims %d bytes, over the limit of %d", file.Name(), length, maxText)
	}
	text := make([]byte, length)
	if held := copy(text, head[start:]); held < len(text) {
		if err := file.ReadFull(text, start); err != nil {
			return Header{}, err
		}
	}
	header, err := parseText(string(text))
	header.DataOffset = start + length
	if err != nil {
		return header, fmt.Errorf("%s: %w", file.Name(), err)
	}
	return header, nil
}

func parseText(text string) (Header, error) {
	descr, order, shape := descrField.FindStringSubmatch(text), orderField.FindStringSubmatch(text), shapeField.FindStringSubmatch(text)
	if descr == nil || order == nil || shape == nil {
		return Header{}, errors.New("the .npy header lacks descr, fortran_order or shape")
	}
	dtype, dtypeErr := ParseDescr(descr[1], descr[2])
	header := Header{DType: dtype, BigEndian: descr[1] == ">" && dtype.Size() > 1, Fortran: order[1] == "True", Shape: []int64{}}
	for field := range strings.FieldsSeq(strings.ReplaceAll(shape[1], ",", " ")) {
		n, err := strconv.ParseInt(strings.TrimSuffix(field, "L"), 10, 64) // Python 2 marks long integers.
		if err != nil {
			return Header{}, fmt.Errorf("the .npy shape holds %.40q, which is not a size", field)
		}
		header.Shape = append(header.Shape, n)
	}
	if dtypeErr != nil {
		return header, dtypeErr
	}
	_, err := tensor.ByteSize(dtype, header.Shape)
	return header, err
}

// ParseDescr returns the type that numpy gives a byte order and a code, such as "<" and "i4".
func ParseDescr(byteOrder, code string) (tensor.DType, error) {
	if code == "" {
		return 0, fmt.Errorf("arrays of a structured dtype are %w", ErrDType)
	}
	if code[0] == 'O' {
		return 0, ErrPickled
	}
	if i := slices.Index(codes[:], code); i > 0 && (tensor.DType(i) != tensor.BFloat16 || byteOrder == "<") {
		return tensor.DType(i), nil
	}
	kind, known := unsupportedKinds[code[0]]
	if !known {
		kind = "unknown"
	}
	return 0, fmt.Errorf("arrays of the %s dtype %.40q are %w", kind, byteOrder+code, ErrDType)
}

// AppendHeader appends the header of a little-endian, row-major array.
func AppendHeader(dst []byte, t tensor.DType, shape ...int64) []byte {
	byteOrder := '<'
	if t.Size() == 1 {
		byteOrder = '|'
	}
	text := fmt.Appendf(nil, "{'descr': '%c%s', 'fortran_order': False, 'shape': (", byteOrder, codes[t])
	for _, n := range shape {
		text = fmt.Appendf(text, "%d,", n)
	}
	text = append(text, "), }"...)
	for (len(magic)+4+len(text)+1)%dataAlignment != 0 {
		text = append(text, ' ')
	}
	text = append(text, '\n')
	dst = append(dst, magic+"\x01\x00"...)
	return append(binary.LittleEndian.AppendUint16(dst, uint16(len(text))), text...)
}
