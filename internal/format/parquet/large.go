package parquet

import (
	"fmt"
	"sort"
	"sync"

	pq "github.com/parquet-go/parquet-go/format"

	"laltweb/internal/format/columnar"
	"laltweb/internal/format/pagecache"
	"laltweb/internal/tensor"
)

// segmentSize is about how many bytes of a large page's runs are decoded together.
const segmentSize = 256 << 10

// decodeLarge is the [columnar.LargeDecoder]. Only plain values and a dictionary's indices can be read in part.
func decodeLarge(page columnar.Page, dtype tensor.DType, data *columnar.LargePage, dictionary func() (columnar.Values, error)) columnar.Values {
	switch encoding := pq.Encoding(page.Encoding); {
	case encoding == pq.Plain:
		return columnar.PlainDecoders.Large(page, dtype, data, nil)
	case usesDictionary(encoding):
		return &largeIndexed{data: data, count: page.Values, valueSize: int64(dtype.Size()), dictionary: dictionary, owner: pagecache.NewOwner()}
	}
	return nil
}

// largeIndexed is [indexed] for a large page. It divides the runs into segments, as far as it has been asked.
type largeIndexed struct {
	data             *columnar.LargePage
	count, valueSize int64
	dictionary       func() (columnar.Values, error)
	owner            pagecache.Owner

	mu    sync.Mutex
	width uint
	// marks has the start of each segment so far, and the end of the last.
	marks []mark
}

// Size implements [columnar.Values]. The segments count for themselves.
func (x *largeIndexed) Size() int { return 0 }

func (x *largeIndexed) Read(dst []byte, offset int64) error {
	dictionary, err := x.dictionary()
	for first := offset / x.valueSize; len(dst) > 0 && err == nil; {
		var start, end mark
		var runs *hybrid
		if start, end, err = x.find(first); err != nil {
			break
		}
		runs, err = pagecache.Get(x.owner, int64(start.at), func() (*hybrid, error) {
			data, err := x.read(start.at, end.at-start.at)
			if err != nil {
				return nil, err
			}
			return newHybrid(data, x.width, end.first-start.first)
		})
		if err == nil {
			n := min(int64(len(dst))/x.valueSize, end.first-first)
			err = indexed{runs, dictionary.(columnar.Plain), int(x.valueSize)}.Read(dst[:n*x.valueSize], (first-start.first)*x.valueSize)
			dst, first = dst[n*x.valueSize:], first+n
		}
	}
	return err
}

// read returns n bytes from an offset, with padding after them.
func (x *largeIndexed) read(offset, n int) ([]byte, error) {
	data := make([]byte, n, n+columnar.Padding)
	return data, x.data.Read(data, int64(offset))
}

// find returns the ends of the segment that holds a value.
func (x *largeIndexed) find(value int64) (start, end mark, err error) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.marks == nil {
		width, err := x.read(0, int(min(x.data.Len(), 1)))
		if err != nil {
			return start, end, err
		} else if len(width) == 0 {
			return start, end, errNoValues
		}
		x.width, x.marks = uint(width[0]), []mark{{at: 1}}
	}
	for last := x.marks[len(x.marks)-1]; last.first <= value; x.marks = append(x.marks, last) {
		if last, err = x.segmentEnd(last); err != nil {
			return start, end, err
		}
	}
	i := sort.Search(len(x.marks), func(i int) bool { return x.marks[i].first > value })
	return x.marks[i-1], x.marks[i], nil
}

// segmentEnd steps over the whole runs in the segmentSize bytes from start on, or over one that is longer.
func (x *largeIndexed) segmentEnd(start mark) (mark, error) {
	left := int(x.data.Len()) - start.at
	for size := segmentSize; ; size *= 2 {
		data, err := x.read(start.at, min(size, left))
		if err != nil {
			return start, err
		}
		end := start
		for end.first < x.count {
			r, length := parseRun(data, x.width)
			if length == 0 || length == len(data) && size < left { // The run may go on past what was read.
				break
			}
			end, data = mark{end.first + r.count, end.at + length}, data[length:]
		}
		if end != start {
			return end, nil
		} else if size >= left {
			return start, fmt.Errorf("it should have %d values, but is corrupt after %d", x.count, start.first)
		}
	}
}
