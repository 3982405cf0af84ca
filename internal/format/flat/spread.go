package flat

const bigEndian = "its bytes look like floats, or like big-endian ids, which open once saved as .npy or byte-swapped"

// A byteSpread is what sets 16-bit token ids apart from other bytes. A vocabulary is
// a run of ids with the common ones near its start. So the ids that occur crowd
// into some high bytes and spread evenly over the low ones, wherever they stand.
type byteSpread struct {
	n, distinct int
	// low and high count the distinct values by each of their bytes.
	low, high [256]int
	// byPlace counts all values by their place in 64 bits and by their high byte.
	byPlace [4][256]int
}

func measureSpread(values []uint16) (h byteSpread) {
	var seen [1 << 16]bool
	for i, v := range values {
		h.byPlace[i%4][v>>8]++
		if !seen[v] {
			seen[v] = true
			h.distinct++
			h.low[v&0xff]++
			h.high[v>>8]++
		}
	}
	h.n = len(values)
	return h
}

// objection says why the values are not 16-bit ids, or is empty.
func (h *byteSpread) objection() string {
	const enough = 2048
	switch {
	case h.swapped():
		return bigEndian
	case h.n >= enough && h.distinct >= enough/8 && h.placeMatters():
		return "its values differ by their place, as the parts of wider numbers such as floats do"
	case h.lowCrowded():
		return "its bytes look like ids of one byte each, which --dtype uint8 reads"
	case h.n >= enough && h.random():
		return "its bytes look random or compressed, not like token ids"
	}
	return ""
}

// pairs returns how many pairs of values share a bucket.
func pairs(buckets ...int) (n int) {
	for _, size := range buckets {
		n += size * (size - 1) / 2
	}
	return n
}

// wellOver reports whether a count is too far above the expected one for chance, even where both are small.
func wellOver(n, expected int) bool { return n > expected*3/2+100 }

// lowCrowded reports whether the distinct values share low bytes more often than ids would.
func (h *byteSpread) lowCrowded() bool { return wellOver(pairs(h.low[:]...), pairs(h.distinct)/256) }

// swapped reports whether the low bytes are the crowded ones, as in big-endian ids.
func (h *byteSpread) swapped() bool {
	return h.lowCrowded() && wellOver(pairs(h.low[:]...), pairs(h.high[:]...))
}

// placeMatters reports whether the first and the last place have under half of their high bytes in common.
func (h *byteSpread) placeMatters() bool {
	common := 0
	for b, n := range h.byPlace[0] {
		common += min(n, h.byPlace[3][b])
	}
	return 2*common < h.n/4
}

// random reports whether all high bytes are about equally common.
func (h *byteSpread) random() bool {
	var all [256]int
	for _, place := range &h.byPlace {
		for b, n := range &place {
			all[b] += n
		}
	}
	return pairs(all[:]...) < pairs(h.n)/256*106/100
}
