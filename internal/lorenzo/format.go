// Package lorenzo is a lossless integer codec with random access: the adaptive
// Lorenzo stage of Jiajun Huang's FSZ.
//
// Values are cut into tiles of 256. A tile is coded on its own, relative to its
// first value, by the cheapest of four predictors: first or second differences,
// of the values or of the values less their mean, with zeros before the tile.
// All arithmetic wraps, so any int64 survives.
//
// The serialized form is little-endian:
//
//	tile ...     the mean as a signed varint (centred tiles only), then 8 blocks
//	entry ...    24 bytes for each tile:
//	               8  the tile's first value
//	               8  its byte position << 2 | its mode
//	               8  the width of each block, a byte each
//	count        8 bytes: the number of values
//
// Bit 0 of a mode means second differences, and bit 1 centred. A block holds 32
// residuals, each plus 2^(width-1), packed from the low bit up into 4*width
// bytes. Its width is 0 if all residuals are 0, and otherwise one more than the
// bit length of the largest magnitude. Widths above 56 become 64, so that one
// 8-byte load always covers a residual. The last tile is filled with residuals
// of 0.
//
// For example 100, 103, 105 has first differences 0, 3, 2. They take width 3, so
// the block holds 4, 7, 6, 4, 4, ... in 12 bytes.
package lorenzo

import (
	"encoding/binary"
	"math/bits"
)

const (
	blockLen   = 32
	tileBlocks = 8
	tileLen    = blockLen * tileBlocks

	entrySize = 24
	countSize = 8

	maxPackedWidth = 56
	fullWidth      = 64
)

// A mode names a tile's predictor.
type mode uint8

const (
	secondOrder mode = 1 << iota
	centred

	modeBits = 2
	numModes = 1 << modeBits
)

// An entry is a tile's record in the directory.
type entry [entrySize]byte

func (e *entry) set(first int64, position int, m mode) {
	binary.LittleEndian.PutUint64(e[0:], uint64(first))
	binary.LittleEndian.PutUint64(e[8:], uint64(position)<<modeBits|uint64(m))
}

func (e *entry) first() int64               { return int64(binary.LittleEndian.Uint64(e[0:])) }
func (e *entry) position() uint64           { return binary.LittleEndian.Uint64(e[8:]) >> modeBits }
func (e *entry) mode() mode                 { return mode(e[8] % numModes) }
func (e *entry) widths() *[tileBlocks]uint8 { return (*[tileBlocks]uint8)(e[16:]) }

// widthFor returns the width of a block, given its residuals' magnitudes ORed together.
func widthFor(magnitudes uint64) uint8 {
	switch n := bits.Len64(magnitudes); {
	case n == 0:
		return 0
	case n < maxPackedWidth:
		return uint8(n + 1)
	default:
		return fullWidth
	}
}

func blockSize(width uint8) int { return int(width) * blockLen / 8 }

// bias is what a block of a width above 0 adds to each residual.
func bias(width uint8) int64 { return 1 << ((width - 1) % 64) }
