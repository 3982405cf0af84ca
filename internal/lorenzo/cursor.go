package lorenzo

import "encoding/binary"

// A cursor undoes a tile's predictor, one block after another.
type cursor struct {
	src         []byte  // from the next block on
	widths      []uint8 // of the blocks that remain
	value       int64   // the one before the next block
	slope       int64   // the first difference that led to value
	secondOrder bool
}

// seek places c before the given block of the sequence.
func (c *cursor) seek(s *Sequence, block int) {
	e := s.entry(block / tileBlocks)
	src, value, slope := s.data[e.position():], e.first(), int64(0)
	if e.mode()&centred != 0 {
		mean, n := binary.Varint(src)
		src, value = src[n:], value+mean
	}
	c.secondOrder = e.mode()&secondOrder != 0
	for _, width := range e.widths()[:block%tileBlocks] {
		sum, sumOfSums := totals(src, width)
		src = src[blockSize(width):]
		if c.secondOrder {
			value += slope*blockLen + sumOfSums
			slope += sum
		} else {
			value += sum
		}
	}
	c.src, c.widths, c.value, c.slope = src, e.widths()[block%tileBlocks:], value, slope
}

// next decodes one block.
func (c *cursor) next(dst *[blockLen]int64) {
	width := c.widths[0]
	unpack(dst, c.src, width)
	c.src, c.widths = c.src[blockSize(width):], c.widths[1:]

	value, slope := c.value, c.slope
	if c.secondOrder {
		for i, r := range dst {
			slope += r
			value += slope
			dst[i] = value
		}
	} else {
		for i, r := range dst {
			value += r
			dst[i] = value
		}
	}
	c.value, c.slope = value, slope
}
