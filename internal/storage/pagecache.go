package storage

// Caching says how a file lies in the page cache, which decides how best to pass over it.
type Caching int

const (
	// NotCached also stands for not known. Such a file is best read, since the kernel then reads ahead.
	NotCached Caching = iota
	// InSmallPages costs as much to map as to copy.
	InSmallPages
	// InLargePages is cheap to map, which makes [File.ViewOnce] worth while.
	InLargePages
)

// Caching judges a file of some megabytes by a few places in it.
func (f *File) Caching() Caching {
	if local, ok := f.content.(*localFile); ok {
		return local.caching()
	}
	return NotCached
}

// An Extent is Length bytes at Offset.
type Extent struct{ Offset, Length int64 }

// ViewOnce is [File.View] for several extents at once. Afterwards they no longer
// count as the process's memory, so a pass over a whole file stays small.
func (f *File) ViewOnce(extents []Extent, use func(windows [][]byte)) error {
	for _, e := range extents {
		if err := f.Holds(e.Offset, e.Length); err != nil {
			return err
		}
	}
	if local, ok := f.content.(*localFile); ok {
		if mapped, err := local.viewOnce(extents, use); mapped || err != nil {
			return f.named(err)
		}
	}
	windows := make([][]byte, len(extents))
	for i, e := range extents {
		windows[i] = make([]byte, e.Length)
		if err := f.ReadFull(windows[i], e.Offset); err != nil {
			return err
		}
	}
	use(windows)
	return nil
}

func (f *localFile) viewOnce(extents []Extent, use func([][]byte)) (mapped bool, err error) {
	return f.withMapping(func(data []byte) {
		windows := make([][]byte, len(extents))
		for i, e := range extents {
			windows[i] = data[e.Offset:][:e.Length:e.Length]
		}
		use(windows)
		for _, e := range extents {
			release(data, e)
		}
	})
}
