package lorenzo

import "encoding/binary"

// pack writes a block. It may overwrite the word that follows it.
func pack(dst []byte, residuals *[blockLen]int64, width uint8) {
	if width == 0 {
		return
	}
	var word uint64
	var at, filled uint
	for _, r := range residuals {
		word |= uint64(r+bias(width)) << filled
		binary.LittleEndian.PutUint64(dst[at:], word)
		filled += uint(width)
		at += filled / 8
		word >>= filled &^ 7
		filled %= 8
	}
}

// unpack reads a block. It may read the word that follows it.
func unpack(residuals *[blockLen]int64, src []byte, width uint8) {
	if width == 0 {
		clear(residuals[:])
		return
	}
	mask := uint64(1)<<width - 1
	for i := range residuals {
		bit := uint(i) * uint(width)
		residuals[i] = int64(binary.LittleEndian.Uint64(src[bit/8:])>>(bit%8)&mask) - bias(width)
	}
}
