package dataset

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// A Range keeps the lengths from Lo to Hi, both included.
type Range struct{ Lo, Hi int64 }

// AnyLength keeps every sample.
var AnyLength = Range{0, math.MaxInt64}

// Holds reports whether length is in the range.
func (r Range) Holds(length int64) bool { return r.Lo <= length && length <= r.Hi }

// ParseRange reads LO..HI, where either end may be left out, or one length.
func ParseRange(text string) (Range, error) {
	r := AnyLength
	lo, hi, isRange := strings.Cut(text, "..")
	if !isRange {
		hi = lo
	}
	read := func(end string, into *int64) bool {
		if end = strings.TrimSpace(end); end == "" {
			return true
		}
		n, err := strconv.ParseUint(end, 10, 63)
		*into = int64(n)
		return err == nil
	}
	if !read(lo, &r.Lo) || !read(hi, &r.Hi) {
		return AnyLength, fmt.Errorf("length is %.60q; give LO..HI in whole numbers, such as 10..512, 10.. or ..512", text)
	} else if r.Lo > r.Hi {
		return AnyLength, fmt.Errorf("length is %d..%d; give the lower end first", r.Lo, r.Hi)
	}
	return r, nil
}
