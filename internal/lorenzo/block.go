package lorenzo

import "encoding/binary"

// Reading or writing a block may touch the word that follows it. In the
// serialized form there always is one, since the directory comes after the tiles.
const wordSize = 8

// maxNarrowWidth is the widest block whose residuals can move four to a word.
const maxNarrowWidth = maxPackedWidth / 4

// Throughout this file, a shift count that is known to be small is still taken
// modulo 64, which spares the compiler's check for larger ones.

// load returns at least maxPackedWidth bits of src, from the given bit up.
func load(src []byte, bit uint) uint64 {
	at := bit / 8
	return binary.LittleEndian.Uint64(src[at:at+wordSize]) >> (bit % 8)
}

// pack writes a block of residuals, which it uses as scratch space.
func pack(dst []byte, residuals *[blockLen]int64, width uint8) {
	switch {
	case width == 0:
	case width <= maxNarrowWidth:
		const quads = blockLen / 4
		step := int64(1) << (width % 64)
		for i := range quads {
			r := (*[4]int64)(residuals[4*i:])
			residuals[i] = r[0] + step*(r[1]+step*(r[2]+step*r[3]))
		}
		packFields(dst, residuals[:quads], bias(width)*(1+step)*(1+step*step), 4*uint(width))
	default:
		packFields(dst, residuals[:], bias(width), uint(width))
	}
}

func packFields(dst []byte, fields []int64, bias int64, width uint) {
	var word uint64
	var at, filled uint
	for _, field := range fields {
		word |= uint64(field+bias) << (filled % 8)
		binary.LittleEndian.PutUint64(dst[at:at+wordSize], word)
		filled = filled%8 + width
		at += filled / 8
		word >>= filled &^ 7
	}
}

// unpack reads a block of residuals.
func unpack(residuals *[blockLen]int64, src []byte, width uint8) {
	w, mask, bias := uint(width), uint64(1)<<width-1, bias(width)
	switch {
	case width == 0:
		clear(residuals[:])
	case width <= maxNarrowWidth:
		for i := uint(0); i <= blockLen-4; i += 4 {
			word, r := load(src, i*w), (*[4]int64)(residuals[i:])
			r[0] = int64(word&mask) - bias
			word >>= w % 64
			r[1] = int64(word&mask) - bias
			word >>= w % 64
			r[2] = int64(word&mask) - bias
			word >>= w % 64
			r[3] = int64(word&mask) - bias
		}
	default:
		for i := range uint(blockLen) {
			residuals[i] = int64(load(src, i*w)&mask) - bias
		}
	}
}

// totals returns the sum of a block's residuals, and the sum of their running sums.
func totals(src []byte, width uint8) (sum, sumOfSums int64) {
	const minLaneWidth = 6 // see narrowTotals
	switch {
	case width == 0:
		return 0, 0
	case minLaneWidth <= width && width <= maxNarrowWidth:
		sum, sumOfSums = narrowTotals(src, uint(width))
	default:
		w, mask := uint(width), uint64(1)<<width-1
		for bit := uint(0); bit < blockLen*w; bit += w {
			sum += int64(load(src, bit) & mask)
			sumOfSums += sum
		}
	}
	return sum - bias(width)*blockLen, sumOfSums - bias(width)*(blockLen*(blockLen+1)/2)
}

// narrowTotals takes the totals of a block's fields four at a time. With every
// other field of a word masked out, each has w spare bits to carry into; a sum
// of running sums over 8 words is at most 36 times a field, so it needs 6.
func narrowTotals(src []byte, w uint) (sum, sumOfSums int64) {
	lane := 2 * w % 64
	field := uint64(1)<<(w%64) - 1
	alternate := field | field<<lane
	var even, odd, evenSums, oddSums uint64
	for bit := uint(0); bit < blockLen*w; bit += 4 * w {
		word := load(src, bit)
		even += word & alternate
		odd += word >> (w % 64) & alternate
		evenSums += even
		oddSums += odd
	}
	low := uint64(1)<<lane - 1
	f0, f1, f2, f3 := even&low, odd&low, even>>lane, odd>>lane
	// A word's field k joins the running sum k places late.
	perWord := evenSums&low + oddSums&low + evenSums>>lane + oddSums>>lane
	return int64(f0 + f1 + f2 + f3), int64(4*perWord - f1 - 2*f2 - 3*f3)
}
