package lorenzo

import "encoding/binary"

// A tileEncoder rates the four predictors on one tile and writes the cheapest.
type tileEncoder struct {
	count int
	mean  int64 // relative to the first value

	// Both are indexed by the secondOrder bit, and describe the uncentred tile.
	residuals  [2][tileLen]int64
	magnitudes [2][tileBlocks]uint64 // ORed over each block, less the tile's head
}

// headLen is how many of a tile's leading residuals centring can change.
const headLen = 2

// A plan is one way to code a tile.
type plan struct {
	mode   mode
	head   [headLen]int64
	widths [tileBlocks]uint8
	size   int
}

func magnitude(v int64) uint64 { return uint64((v ^ v>>63) - v>>63) }

// difference computes the residuals of both orders in one pass.
func (t *tileEncoder) difference(values []int64) {
	t.count = len(values)
	if t.count < headLen {
		return
	}
	previous, slope := values[1], values[1]-values[0]
	t.residuals[0][1], t.residuals[1][1] = slope, slope
	sum := values[0] + values[1]
	for block, i := 0, headLen; i < len(values); block++ {
		var first, second uint64
		for end := min(len(values), (block+1)*blockLen); i < end; i++ {
			v := values[i]
			d := v - previous
			dd := d - slope
			t.residuals[0][uint8(i)], t.residuals[1][uint8(i)] = d, dd
			first |= magnitude(d)
			second |= magnitude(dd)
			sum += v
			previous, slope = v, d
		}
		t.magnitudes[0][block], t.magnitudes[1][block] = first, second
	}
	t.mean = (sum - values[0]*int64(t.count)) / int64(t.count)
}

// cheapest prefers the lowest mode in a tie.
func (t *tileEncoder) cheapest() plan {
	best := t.rate(0)
	for m := mode(1); m < numModes; m++ {
		if p := t.rate(m); p.size < best.size {
			best = p
		}
	}
	return best
}

func (t *tileEncoder) rate(m mode) plan {
	order := m & secondOrder
	p := plan{mode: m, head: [headLen]int64(t.residuals[order][:])}
	if m&centred != 0 {
		p.head[0] -= t.mean
		if order == secondOrder {
			p.head[1] += t.mean
		}
		var varint [binary.MaxVarintLen64]byte
		p.size = binary.PutVarint(varint[:], t.mean)
	}
	magnitudes := t.magnitudes[order]
	magnitudes[0] |= magnitude(p.head[0]) | magnitude(p.head[1])
	for block, bits := range magnitudes {
		p.widths[block] = widthFor(bits)
		p.size += blockSize(p.widths[block])
	}
	return p
}

// write codes the tile into dst, which needs a spare word after p.size bytes.
func (t *tileEncoder) write(dst []byte, p plan) {
	if p.mode&centred != 0 {
		dst = dst[binary.PutVarint(dst, t.mean):]
	}
	residuals := &t.residuals[p.mode&secondOrder]
	copy(residuals[:], p.head[:])
	for block, width := range p.widths {
		pack(dst, (*[blockLen]int64)(residuals[block*blockLen:]), width)
		dst = dst[blockSize(width):]
	}
}
