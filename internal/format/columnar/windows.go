package columnar

import (
	"laltweb/internal/budget"
	"laltweb/internal/format/pagecache"
)

// windowWidth leaves room in the cache for the pages of other columns and other workers. It is a whole number of values.
func windowWidth() int64 { return max(budget.Pages.Limit()/4&^7, largePageSize) }

// windowed is values that can only be decoded whole. If they would crowd the
// cache, it keeps a window of them at a time. Otherwise each block of a scan
// would find them evicted, and decode them all again.
type windowed struct {
	owner pagecache.Owner
	// size is that of the values, in bytes.
	size int64
	load func() (Values, error)
}

func newWindowed(size int64, load func() (Values, error)) *windowed {
	return &windowed{pagecache.NewOwner(), size, load}
}

// Size implements [Values]. The windows count for themselves.
func (w *windowed) Size() int { return 0 }

// isCached reports whether the first window, which may be the only one, is at hand.
func (w *windowed) isCached() bool { return pagecache.Has(w.owner, 0) }

func (w *windowed) Read(dst []byte, offset int64) error {
	width := windowWidth()
	for len(dst) > 0 {
		start := offset - offset%width
		window, err := pagecache.Get(w.owner, start, func() (Values, error) {
			all, err := w.load()
			if err != nil || w.size <= width {
				return all, err
			}
			part := make(Plain, min(width, w.size-start))
			return part, all.Read(part, start)
		})
		n := min(int64(len(dst)), start+width-offset)
		if err == nil {
			err = window.Read(dst[:n], offset-start)
		}
		if err != nil {
			return err
		}
		dst, offset = dst[n:], offset+n
	}
	return nil
}
