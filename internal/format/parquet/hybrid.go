package parquet

import (
	"encoding/binary"
	"errors"
	"fmt"
	"iter"
	"math"
	"sort"

	"github.com/parquet-go/bitpack"
)

// Levels and dictionary indices are runs of integers of one bit width. A run
// starts with a varint 2n, and then one value that occurs n times; or with
// 2n+1, and then n groups of 8 bit-packed values.
//
// parquet-go expands all of a page's runs, to whatever length they claim. Here
// they are stepped over, and only the values that are wanted get unpacked.
type run struct {
	count int64
	// packed is nil where value repeats.
	packed []byte
	value  uint32
}

// parseRun returns the run that starts data, and its size, which is 0 if it is malformed.
func parseRun(data []byte, width uint) (r run, size int) {
	header, size := binary.Uvarint(data)
	if size <= 0 || header < 2 || header > math.MaxUint32 {
		return run{}, 0
	}
	n, data := int64(header>>1), data[size:]
	switch {
	case header&1 == 0:
		length := int(width+7) / 8
		if length > len(data) {
			return run{}, 0
		}
		for i, b := range data[:length] {
			r.value |= uint32(b) << (8 * i)
		}
		r.count, size = n, size+length
	case width == 0:
		r.count = 8 * n
	default:
		// Some writers leave out the padding of the last group.
		if r.count, r.packed = 8*n, data[:min(n*int64(width), int64(len(data)))]; len(r.packed) == len(data) {
			r.count = 8 * int64(len(data)) / int64(width)
		}
		size += len(r.packed)
	}
	if r.count == 0 {
		return run{}, 0
	}
	return r, size
}

const (
	runsPerMark = 32
	// unpackBatch keeps unpacked indices in the processor's nearest cache.
	unpackBatch = 512
)

// hybrid gives random access to a page's runs.
type hybrid struct {
	data  []byte
	width uint
	marks []mark
}

// A mark is the number of a run's first value, and the run's place in the data.
type mark struct {
	first int64
	at    int
}

// markBefore returns the place of the last mark that is not past a value.
func markBefore(marks []mark, value int64) int {
	return sort.Search(len(marks), func(i int) bool { return marks[i].first > value }) - 1
}

// newHybrid checks that data has count values. Padding must follow it.
func newHybrid(data []byte, width uint, count int64) (*hybrid, error) {
	if width > 32 {
		return nil, errors.New("its values claim to be over 32 bits wide")
	}
	h := &hybrid{data: data, width: width}
	var next mark
	for i := 0; next.first < count; i++ {
		if i%runsPerMark == 0 {
			h.marks = append(h.marks, next)
		}
		r, size := parseRun(data[next.at:], width)
		if size == 0 {
			return nil, fmt.Errorf("it should have %d values, but is corrupt after %d", count, next.first)
		}
		next = mark{next.first + r.count, next.at + size}
	}
	return h, nil
}

func (h *hybrid) Size() int { return cap(h.data) + 16*cap(h.marks) }

// values yields n values from first on, for a dictionary that is too large for [lookUp].
func (h *hybrid) values(first, n int64) iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		var group [8]int32
		for m := h.marks[markBefore(h.marks, first)]; m.first < first+n; {
			r, size := parseRun(h.data[m.at:], h.width)
			from := max(first-m.first, 0)
			for i := from; i < min(r.count, first+n-m.first); i++ {
				if r.packed != nil {
					if i == from || i%8 == 0 {
						bitpack.Unpack(group[:min(r.count-i/8*8, 8)], r.packed[i/8*int64(h.width):], h.width)
					}
					r.value = uint32(group[i%8])
				}
				if !yield(r.value) {
					return
				}
			}
			m = mark{m.first + r.count, m.at + size}
		}
	}
}

func errBeyondDictionary(size int64) error {
	return fmt.Errorf("it is corrupt: an index is beyond its dictionary of %d values", size)
}

// lookUp sets each of dst to the entry of dictionary that the values from first on name.
func lookUp[T any](h *hybrid, dst, dictionary []T, first int64) error {
	var batch [unpackBatch]int32
	m := h.marks[markBefore(h.marks, first)]
	for skip := first - m.first; len(dst) > 0; {
		r, size := parseRun(h.data[m.at:], h.width)
		m.at += size
		for skip < r.count && len(dst) > 0 {
			n := min(r.count-skip, int64(len(dst)))
			var ok bool
			if r.packed == nil {
				ok = repeat(dst[:n], dictionary, r.value)
			} else {
				lead := skip % 8
				n = min(n, unpackBatch-lead)
				bitpack.Unpack(batch[:lead+n], r.packed[skip/8*int64(h.width):], h.width)
				ok = gather(dst[:n], dictionary, batch[lead:lead+n])
			}
			if !ok {
				return errBeyondDictionary(int64(len(dictionary)))
			}
			dst, skip = dst[n:], skip+n
		}
		skip -= r.count
	}
	return nil
}

func repeat[T any](dst, dictionary []T, index uint32) bool {
	if uint(index) >= uint(len(dictionary)) {
		return false
	}
	const byHand = 16 // Shorter copies cost more than they move.
	head, value := dst[:min(len(dst), byHand)], dictionary[index]
	for i := range head {
		head[i] = value
	}
	for filled := byHand; filled < len(dst); filled *= 2 {
		copy(dst[filled:], dst[:filled])
	}
	return true
}

// gather is unrolled by hand, as it is the innermost loop of every scan of a Parquet file.
func gather[T any](dst, dictionary []T, indices []int32) bool {
	dst, size := dst[:len(indices)], uint(len(dictionary))
	i := 0
	for ; i < len(indices)-3; i += 4 {
		a, b, c, d := uint(uint32(indices[i])), uint(uint32(indices[i+1])), uint(uint32(indices[i+2])), uint(uint32(indices[i+3]))
		if a >= size || b >= size || c >= size || d >= size {
			return false
		}
		dst[i], dst[i+1], dst[i+2], dst[i+3] = dictionary[a], dictionary[b], dictionary[c], dictionary[d]
	}
	for ; i < len(indices); i++ {
		at := uint(uint32(indices[i]))
		if at >= size {
			return false
		}
		dst[i] = dictionary[at]
	}
	return true
}
