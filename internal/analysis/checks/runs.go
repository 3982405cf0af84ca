package checks

import (
	"laltweb/internal/tensor/kernel"
)

// findRuns calls found with each stretch of ids in which a span repeats runCopies
// times or more. In a run of a span of n tokens, 31n tokens in a row equal the one
// n places on. So it is enough to probe about every 31n tokens, which for all spans
// together is one token in ten.
func findRuns(all []int32, found func(from, to, span int)) {
	for span := 1; span <= maxSpan && runCopies*span <= len(all); span++ {
		ids, ahead := all[:len(all)-span], all[span:]
		stride := (runCopies-1)*span - 1 // A probe compares two tokens, so that few pass by chance.
		for at := probe(ids, ahead, 0, stride); at >= 0; at = probe(ids, ahead, at+stride, stride) {
			if span > 1 && kernel.CommonPrefix(all[at+1:at+span], all[at:]) == span-1 {
				continue // It is one id over and over, as in padding, which the span of 1 has dealt with.
			}
			from := at - commonSuffix(ids[:at], ahead[:at])
			at += kernel.CommonPrefix(ids[at:], ahead[at:])
			if at+span-from >= runCopies*span {
				found(from, at+span, span)
			}
		}
	}
}

// probe returns the first place, in strides from at, where two ids in a row are the same in a and b, or -1.
//
//go:noinline
func probe(a, b []int32, at, stride int) int {
	b = b[:len(a)]
	for ; at+1 < len(a); at += stride {
		if (a[at]^b[at])|(a[at+1]^b[at+1]) == 0 {
			return at
		}
	}
	return -1
}

func commonSuffix(a, b []int32) (n int) {
	for n < len(a) && a[len(a)-1-n] == b[len(b)-1-n] {
		n++
	}
	return n
}
