package columnar

import (
	"errors"
	"fmt"
	"reflect"
	"sync"
	"sync/atomic"

	"laltweb/internal/format/pagecache"
	"laltweb/internal/storage"
	"laltweb/internal/tensor"
)

const (
	// A page of over largePageSize bytes is read a slab at a time.
	largePageSize = 8 << 20
	slabSize      = 256 << 10
	// Once look-ups have streamed past a page so many times over, it is decoded whole, if the cache has room.
	passesBeforeWhole = 4
)

// streamsEntry is the number in the page cache of a large page's [pausedStreams]. Its slabs count from 0.
const streamsEntry = -1

// errNotInSlabs says that a Snappy block refers back across the start of a slab.
var errNotInSlabs = errors.New("its slabs depend on each other")

// A LargePage yields stretches of a page's decompressed bytes without holding
// them all. Polars, DuckDB and write_feather make pages of 100 MB and more.
//
// Snappy's encoders start afresh every 64 KB, so a slab decodes alone once its
// start is known. LZ4 frames, zstd, gzip and Brotli decode only from their start,
// and a raw LZ4 block only whole.
type LargePage struct {
	file  *storage.File
	page  Page
	owner pagecache.Owner
	whole *windowed
	// skipped counts the bytes decompressed in vain since the page was last decoded whole.
	skipped atomic.Int64

	mu sync.Mutex
	// snappyStarts has the stored byte at which each slab starts, as far as is known.
	snappyStarts []int64
	notInSlabs   bool
}

// IsLarge reports whether a page, or its values of a type once decoded, is too large to be held whole.
func (p Page) IsLarge(dtype tensor.DType) bool {
	return p.Size > largePageSize || p.Dictionary == 0 && p.Values*int64(dtype.Size()) > largePageSize
}

func newLargePage(file *storage.File, page Page) *LargePage {
	l := &LargePage{file: file, page: page, owner: pagecache.NewOwner()}
	l.whole = newWindowed(page.Size, func() (Values, error) {
		l.skipped.Store(0)
		data, err := page.load(file, new(Inflater))
		return Plain(data), err
	})
	return l
}

// LargePages keeps what has been learnt of a file's large pages, which is a few
// bytes for each slab. The zero value is ready to use.
type LargePages struct{ opened sync.Map }

// OpenLarge returns what open makes of a page that has passed [Page.Check], and keeps that for the next caller.
func OpenLarge[T any](l *LargePages, file *storage.File, page Page, open func(*LargePage) T) T {
	key := largeKey{page.Offset, reflect.TypeFor[T]()}
	found, ok := l.opened.Load(key)
	if !ok {
		found, _ = l.opened.LoadOrStore(key, open(newLargePage(file, page)))
	}
	return found.(T)
}

// A largeKey has the type too, since a corrupt file can give one page to two columns.
type largeKey struct {
	offset int64
	opened reflect.Type
}

// Values returns those of a page that has passed [Page.Check]. It reads nothing.
func (l *LargePages) Values(file *storage.File, page Page, dtype tensor.DType, decoders Decoders, dictionary func() (Values, error)) Values {
	return OpenLarge(l, file, page, func(data *LargePage) Values {
		if values := decoders.Large(page, dtype, data, dictionary); values != nil {
			return values
		}
		return newWindowed(page.Values*int64(dtype.Size()), func() (Values, error) {
			return page.decode(file, new(Inflater), dtype, decoders.Whole, dictionary)
		})
	})
}

// Size implements [Values]. The slabs count for themselves.
func (l *LargePage) Size() int { return 0 }

// Len returns the number of bytes, less those that the page skips.
func (l *LargePage) Len() int64 { return l.page.Size - l.page.Skip }

// Read fills dst from an offset, which counts from the end of the bytes that the page skips.
func (l *LargePage) Read(dst []byte, offset int64) error {
	if offset += l.page.Skip; l.page.Codec == Uncompressed {
		return l.file.ReadFull(dst, l.page.Offset+offset)
	}
	for len(dst) > 0 && !l.betterWhole() {
		number := offset / slabSize
		slab, err := pagecache.Get(l.owner, number, func() (Plain, error) { return l.loadSlab(number) })
		if errors.Is(err, errNotInSlabs) {
			break
		} else if err != nil {
			return err
		}
		n := copy(dst, slab[offset%slabSize:])
		dst, offset = dst[n:], offset+int64(n)
	}
	return l.whole.Read(dst, offset)
}

func (l *LargePage) betterWhole() bool {
	switch l.page.Codec {
	case Snappy:
		return false
	case LZ4Block:
		return true
	}
	fits := l.page.Size <= windowWidth()
	return fits && (l.whole.isCached() || l.skipped.Load() > passesBeforeWhole*l.page.Size && pagecache.HasRoom(l.page.Size))
}

func (l *LargePage) loadSlab(number int64) (slab Plain, err error) {
	slab = make(Plain, min(slabSize, l.page.Size-number*slabSize))
	if l.page.Codec == Snappy {
		err = l.decodeSnappySlab(slab, number)
	} else {
		err = l.streamSlab(slab, number*slabSize)
	}
	if err != nil && !storage.IsReadError(err) {
		err = fmt.Errorf("its %s data is corrupt: %w", l.page.Codec, err)
	}
	return slab, err
}
