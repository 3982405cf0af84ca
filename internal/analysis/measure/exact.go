package measure

import "strconv"

// A float64 rounds integers over 2^53, such as hashes. [Values] then also has
// their 64 bits, and the rounded number tells whether those are signed.

// exactly returns an integer as an int64 or, if it is too large for that, a uint64.
func exactly(bits int64, rounded float64) any {
	if bits < 0 && rounded > 0 {
		return uint64(bits)
	}
	return bits
}

// roundingError returns an integer less its rounded value. It orders the integers that round alike.
func roundingError(bits int64, rounded float64) int16 {
	switch {
	case rounded >= 1<<64:
		return int16(bits)
	case rounded >= 1<<63:
		return int16(uint64(bits) - uint64(rounded))
	}
	return int16(bits - int64(rounded))
}

// roundingErrorAt is 0 unless the ith value is an integer that was rounded.
func (v Values) roundingErrorAt(i int64) int16 {
	if v.Exact == nil || !finite(v.Numbers[i]) {
		return 0
	}
	return roundingError(v.Exact[i], v.Numbers[i])
}

// parseBits reads an int64 or a uint64.
func parseBits(text string) (bits int64, ok bool) {
	if signed, err := strconv.ParseInt(text, 10, 64); err == nil {
		return signed, true
	}
	unsigned, err := strconv.ParseUint(text, 10, 64)
	return int64(unsigned), err == nil
}
