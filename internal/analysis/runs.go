package analysis

import (
	"bytes"
	"slices"

	"laltweb/internal/dataset"
	"laltweb/internal/tensor"
)

// A repeated run is runCopies copies of a span of at most maxSpan tokens: OLMo 2's rule.
const (
	runCopies = 32
	maxSpan   = 13
)

// findRuns marks the samples that hold a repeated run. In a run of a span of n
// tokens, 31n tokens in a row equal the one n places on. So it is enough to probe
// about every 31n tokens, which for all spans together is one token in ten.
func (e *examiner) findRuns(b *dataset.Block, exact func(int) int64) {
	for span := 1; span <= maxSpan && runCopies*span <= len(b.IDs); span++ {
		ids, ahead := b.IDs[:len(b.IDs)-span], b.IDs[span:]
		stride := (runCopies-1)*span - 1 // A probe compares two tokens, so that few pass by chance.
		for at := probe(ids, ahead, 0, stride); at >= 0; at = probe(ids, ahead, at+stride, stride) {
			if span > 1 && commonPrefix(b.IDs[at+1:at+span], b.IDs[at:]) == span-1 {
				continue // It is one id over and over, as in padding, which the span of 1 has dealt with.
			}
			from := at - commonSuffix(ids[:at], ahead[:at])
			at += commonPrefix(ids[at:], ahead[at:])
			if at+span-from >= runCopies*span {
				e.markRun(b, from, at+span, span, exact)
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

func commonPrefix(a, b []int32) (n int) {
	const leap = 32 // Padding makes long matches, which bytes.Equal crosses in vectors.
	for n+leap <= len(a) && bytes.Equal(tensor.Bytes(a[n:n+leap]), tensor.Bytes(b[n:n+leap])) {
		n += leap
	}
	for n < len(a) && a[n] == b[n] {
		n++
	}
	return n
}

func commonSuffix(a, b []int32) (n int) {
	for n < len(a) && a[len(a)-1-n] == b[len(b)-1-n] {
		n++
	}
	return n
}

// markRun is given a stretch of the block in which a span repeats. It marks
// each sample that has enough of the stretch outside its padding.
func (e *examiner) markRun(b *dataset.Block, from, to, span int, exact func(int) int64) {
	if span == 1 && int64(b.IDs[from]) == e.pad {
		return
	}
	i, _ := slices.BinarySearch(b.Ends, int32(from)+1)
	for ; i < b.Len() && int(b.Starts[i]) < to; i++ {
		start, end := max(from, int(b.Starts[i])), min(to, int(b.Ends[i]))
		for k := start; b.Attention != nil && k < min(end, start+runCopies*span); k++ {
			if b.Attention[k] == 0 {
				start = k + 1
			}
		}
		if end-start >= runCopies*span {
			e.markAt(repeatedRun, b, i, start, span, exact)
		}
	}
}
