package export

import (
	"slices"
	"sync"

	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/klauspost/compress/s2"
)

// fastSnappy is arrow-go's codec with Snappy's usual level. Its own searches harder, which gains nothing on packed ids.
type fastSnappy struct{ compress.Codec }

func (fastSnappy) EncodeLevel(dst, src []byte, _ int) []byte { return s2.EncodeSnappy(dst, src) }

func init() {
	standard, _ := compress.GetCodec(compress.Codecs.Snappy) // It is built in.
	compress.RegisterCodec(compress.Codecs.Snappy, fastSnappy{standard})
}

// largeChunkBytes is above any page but those of very long rows.
const largeChunkBytes = 2 * parquetPageBytes

// A chunkAllocator hands the buffers of one row group's column chunks on to the
// next group. Growing them anew for each took a tenth of an export's time.
type chunkAllocator struct {
	memory.GoAllocator
	mu sync.Mutex
	// spare is sorted by capacity.
	spare [][]byte
}

// Reallocate implements [memory.Allocator]. The first chunk to grow large is the likeliest to need the largest buffer.
func (a *chunkAllocator) Reallocate(size int, old []byte) []byte {
	if size < largeChunkBytes || size <= cap(old) {
		return a.GoAllocator.Reallocate(size, old)
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	last := len(a.spare) - 1
	if last < 0 || cap(a.spare[last]) < size {
		a.spare = nil
		return a.GoAllocator.Reallocate(size, old)
	}
	reused := a.spare[last][:size]
	a.spare = a.spare[:last]
	copy(reused, old)
	return reused
}

// dropSpare forgets the buffers that a row group did not take. Those of its
// dictionaries, which never grow, would otherwise pile up until the file ends.
func (a *chunkAllocator) dropSpare() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.spare = nil
}

// Free implements [memory.Allocator].
func (a *chunkAllocator) Free(buffer []byte) {
	if cap(buffer) >= largeChunkBytes {
		a.mu.Lock()
		defer a.mu.Unlock()
		a.spare = append(a.spare, buffer)
		slices.SortFunc(a.spare, func(x, y []byte) int { return cap(x) - cap(y) })
	}
}
