package columnar

import (
	"encoding/binary"

	"github.com/klauspost/compress/snappy"
)

// A Snappy block is its length as a varint, then elements. The low two bits of
// an element's first byte give its kind, and the other six are n:
//
//	0  n+1 literal bytes; from 60 on, that n is in the next n-59 bytes
//	1  a copy of 4+(n&7) bytes from 256*(n>>3) + the next byte back
//	2  a copy of n+1 bytes from as far back as the next 2 bytes say
//	3  the same with 4 bytes
//
// The libraries decode whole blocks only, and indexing needs just the first
// hundredth or so of each.

// snappyElement parses the element that starts src. Back is 0 for a literal,
// whose bytes are counted in size. Size is 0 if the element is malformed.
func snappyElement(src []byte) (size, length, back int) {
	var head [5]byte
	copy(head[:], src)
	n, rest := int(head[0]>>2), int(binary.LittleEndian.Uint32(head[1:]))
	switch head[0] & 3 {
	case 0:
		if size = 1; n >= 60 {
			size, n = n-58, rest&(1<<(8*(n-59))-1)
		}
		size, length = size+n+1, n+1
	case 1:
		size, length, back = 2, 4+n&7, n>>3<<8|rest&0xff
	case 2:
		size, length, back = 3, n+1, rest&0xffff
	case 3:
		size, length, back = 5, n+1, rest
	}
	if size > len(src) || back == 0 && head[0]&3 != 0 {
		return 0, 0, 0
	}
	return size, length, back
}

// snappyPrefix goes on decoding src from byte at, until out has n bytes or more.
func snappyPrefix(out, src []byte, at, n int) ([]byte, int, error) {
	if at == 0 {
		if _, at = binary.Uvarint(src); at <= 0 {
			return nil, 0, snappy.ErrCorrupt
		}
	}
	for len(out) < n {
		size, length, back := snappyElement(src[at:])
		if size == 0 || back > len(out) {
			return nil, 0, snappy.ErrCorrupt
		}
		if at += size; back == 0 {
			out = append(out, src[at-length:at]...)
			continue
		}
		for ; length > 0; length -= back {
			out = append(out, out[len(out)-back:][:min(length, back)]...)
		}
	}
	return out, at, nil
}
