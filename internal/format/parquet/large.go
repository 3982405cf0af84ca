package parquet

import (
	"sync"

	pq "github.com/parquet-go/parquet-go/format"

	"laltweb/internal/format/columnar"
	"laltweb/internal/tensor"
)

// decodeLarge is the [columnar.LargeDecoder]. Only plain values and a dictionary's indices can be read in part.
func decodeLarge(page columnar.Page, dtype tensor.DType, data *columnar.LargePage, dictionary func() (columnar.Values, error)) columnar.Values {
	switch encoding := pq.Encoding(page.Encoding); {
	case encoding == pq.Plain:
		return columnar.PlainDecoders.Large(page, dtype, data, nil)
	case usesDictionary(encoding):
		return &largeIndexed{data: data, count: page.Values, valueSize: int64(dtype.Size()), dictionary: dictionary}
	}
	return nil
}

// largeIndexed is [indexed] for a large page.
type largeIndexed struct {
	data             *columnar.LargePage
	count, valueSize int64
	dictionary       func() (columnar.Values, error)

	mu    sync.Mutex
	width uint
	runs  *segments
}

// Size implements [columnar.Values]. The segments count for themselves.
func (x *largeIndexed) Size() int { return 0 }

func (x *largeIndexed) Read(dst []byte, offset int64) error {
	dictionary, err := x.dictionary()
	if err != nil {
		return err
	}
	if err := x.open(); err != nil {
		return err
	}
	decode := func(data []byte, count int64) (*hybrid, error) { return newHybrid(data, x.width, count) }
	for next := offset / x.valueSize; len(dst) > 0; {
		runs, first, end, err := loadSegment(x.runs, next, decode)
		if err != nil {
			return err
		}
		n := min(int64(len(dst))/x.valueSize, end-next)
		values := indexed{runs, dictionary.(columnar.Plain), int(x.valueSize)}
		if err := values.Read(dst[:n*x.valueSize], (next-first)*x.valueSize); err != nil {
			return err
		}
		dst, next = dst[n*x.valueSize:], next+n
	}
	return nil
}

// open reads the bit width, which is the byte in front of the runs. A failure is not kept.
func (x *largeIndexed) open() error {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.runs != nil {
		return nil
	} else if x.data.Len() == 0 {
		return errNoValues
	}
	width := make([]byte, 1)
	if err := x.data.Read(width, 0); err != nil {
		return err
	}
	x.width = uint(width[0])
	x.runs = newSegments(x.data, x.count, len(width), func(data []byte) (int64, int) {
		r, size := parseRun(data, x.width)
		return r.count, size
	})
	return nil
}
