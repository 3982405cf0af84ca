package parquet

import (
	"fmt"
	"sync"

	"laltweb/internal/format/columnar"
	"laltweb/internal/format/pagecache"
	"laltweb/internal/tensor"
)

// segmentSize is about how many bytes of a large page are decoded together.
const segmentSize = 256 << 10

// segments divides a large page between its items, which differ in length, as far as it has been asked.
type segments struct {
	data *columnar.LargePage
	// count is the number of values in the page.
	count int64
	// measure returns the values and the bytes of the item that starts data. The bytes are 0 if it is cut or malformed.
	measure func(data []byte) (values int64, size int)
	owner   pagecache.Owner

	mu sync.Mutex
	// marks has the start of each segment so far, and the end of the last.
	marks []mark
}

// newSegments returns the segments of a page whose first item is at some byte.
func newSegments(data *columnar.LargePage, count int64, at int, measure func([]byte) (int64, int)) *segments {
	return &segments{data: data, count: count, measure: measure, owner: pagecache.NewOwner(), marks: []mark{{at: at}}}
}

// loadSegment returns the decoded segment that holds a value, and the numbers of its first value and of the next segment's.
func loadSegment[T pagecache.Page](s *segments, value int64, decode func(data []byte, count int64) (T, error)) (segment T, first, end int64, err error) {
	start, next, err := s.find(value)
	if err != nil {
		return segment, 0, 0, err
	}
	segment, err = pagecache.Get(s.owner, int64(start.at), func() (none T, _ error) {
		data := make([]byte, next.at-start.at, next.at-start.at+columnar.Padding)
		if err := s.data.Read(data, int64(start.at)); err != nil {
			return none, err
		}
		return decode(data, next.first-start.first)
	})
	return segment, start.first, next.first, err
}

// find returns the ends of the segment that holds a value.
func (s *segments) find(value int64) (start, end mark, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var buffer []byte
	for last := s.marks[len(s.marks)-1]; last.first <= value; s.marks = append(s.marks, last) {
		if last, err = s.segmentEnd(last, &buffer); err != nil {
			return start, end, err
		}
	}
	i := markBefore(s.marks, value)
	return s.marks[i], s.marks[i+1], nil
}

// segmentEnd steps over the whole items in the segmentSize bytes from start on, or over one that is longer.
func (s *segments) segmentEnd(start mark, buffer *[]byte) (mark, error) {
	left := int(s.data.Len()) - start.at
	for size := segmentSize; ; size *= 2 {
		*buffer = tensor.Resize(*buffer, min(size, left)+columnar.Padding)
		data := (*buffer)[:min(size, left)]
		if err := s.data.Read(data, int64(start.at)); err != nil {
			return start, err
		}
		end := start
		for end.first < s.count {
			values, length := s.measure(data)
			if length == 0 || length == len(data) && size < left { // The item may go on past what was read.
				break
			}
			end, data = mark{end.first + values, end.at + length}, data[length:]
		}
		if end != start {
			return end, nil
		} else if size >= left {
			return start, fmt.Errorf("it should have %d values, but is corrupt after %d", s.count, start.first)
		}
	}
}
