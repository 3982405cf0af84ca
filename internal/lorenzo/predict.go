package lorenzo

import "encoding/binary"

// headLen is how many of a tile's leading residuals centring can change.
const headLen = 2

// A tileEncoder rates the four predictors on one tile, and writes it under any of them.
type tileEncoder struct {
	mean   int64          // relative to the first value
	orders [2]differences // indexed by the secondOrder bit
}

// differences are the residuals of one order, before centring.
type differences struct {
	residuals  [tileLen]int64
	magnitudes [tileBlocks]uint64 // ORed over each block, leaving out the head
	tailSize   int                // of the blocks after the first
}

func magnitude(v int64) uint64 { return uint64((v ^ v>>63) - v>>63) }

// difference computes the residuals of both orders in one pass.
func (t *tileEncoder) difference(values []int64) {
	if len(values) < headLen {
		return
	}
	first, second := &t.orders[0], &t.orders[secondOrder]
	first.residuals[1], second.residuals[1] = values[1]-values[0], values[1]-values[0]
	sum := values[0] + values[1]
	for block, start := 0, headLen; start < len(values); block++ {
		end := min(len(values), (block+1)*blockLen)
		firstBits, secondBits, part := differenceRun(first.residuals[start:], second.residuals[start:], values[start-headLen:end])
		first.magnitudes[block], second.magnitudes[block] = firstBits, secondBits
		if block > 0 {
			first.tailSize += blockSize(widthFor(firstBits))
			second.tailSize += blockSize(widthFor(secondBits))
		}
		sum += part
		start = end
	}
	n := int64(len(values))
	t.mean = (sum - values[0]*n) / n
}

// differenceRun fills first and second with the differences of values[2:]. It
// returns the magnitudes of each ORed together, and the sum of those values.
// Inlined, its loop would run out of registers.
//
//go:noinline
func differenceRun(first, second, values []int64) (firstBits, secondBits uint64, sum int64) {
	previous, slope := values[1], values[1]-values[0]
	values = values[2:]
	first, second = first[:len(values)], second[:len(values)]
	for i, v := range values {
		d := v - previous
		first[i], second[i] = d, d-slope
		firstBits |= magnitude(d)
		secondBits |= magnitude(d - slope)
		sum += v
		previous, slope = v, d
	}
	return firstBits, secondBits, sum
}

// head returns the leading residuals under a mode, and the width of the first block.
func (t *tileEncoder) head(m mode) (r0, r1 int64, width uint8) {
	d := &t.orders[m&secondOrder]
	r1 = d.residuals[1]
	if m&centred != 0 {
		r0 = -t.mean
		if m&secondOrder != 0 {
			r1 += t.mean
		}
	}
	return r0, r1, widthFor(d.magnitudes[0] | magnitude(r0) | magnitude(r1))
}

// size returns the exact bytes that the tile takes under a mode.
func (t *tileEncoder) size(m mode) int {
	_, _, width := t.head(m)
	size := blockSize(width) + t.orders[m&secondOrder].tailSize
	if m&centred != 0 {
		var varint [binary.MaxVarintLen64]byte
		size += binary.PutVarint(varint[:], t.mean)
	}
	return size
}

// cheapest prefers the lowest mode in a tie.
func (t *tileEncoder) cheapest() mode {
	best, least := mode(0), t.size(0)
	for m := mode(1); m < numModes; m++ {
		if size := t.size(m); size < least {
			best, least = m, size
		}
	}
	return best
}

// write codes the tile into dst, which needs a word to spare, and notes its
// blocks' widths. It uses up the residuals.
func (t *tileEncoder) write(dst []byte, widths *[tileBlocks]uint8, m mode) {
	if m&centred != 0 {
		dst = dst[binary.PutVarint(dst, t.mean):]
	}
	d := &t.orders[m&secondOrder]
	for block, bits := range d.magnitudes {
		widths[block] = widthFor(bits)
	}
	d.residuals[0], d.residuals[1], widths[0] = t.head(m)
	for block, width := range widths {
		pack(dst, (*[blockLen]int64)(d.residuals[block*blockLen:]), width)
		dst = dst[blockSize(width):]
	}
}
