package kernel

import "slices"

// MarkRuns returns a bitmap, in the memory of marks if that is enough, whose
// bit i says that run starts at values[i]. The run must not be empty.
func MarkRuns(marks []uint64, values, run []int32) []uint64 {
	places := max(len(values)-len(run)+1, 0)
	words := (places + 63) / 64
	marks = slices.Grow(marks[:0], words)[:words]
	done := vectorMarkRuns(marks[:places/64], values, run)
	clear(marks[done:])
	first, last := run[0], run[len(run)-1]
	for i := 64 * done; i < places; i++ {
		// One test for both ends is rarely true, even when each is a frequent value.
		if (values[i]^first)|(values[i+len(run)-1]^last) == 0 && slices.Equal(values[i:i+len(run)], run) {
			marks[i/64] |= 1 << (i % 64)
		}
	}
	return marks
}
