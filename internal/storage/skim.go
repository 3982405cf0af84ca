package storage

import "runtime/debug"

// InMemory reports whether the file seems to lie in the page cache. A reader
// that needs few of its bytes is then better served by [File.Skim] than by
// copying it. From a disk or a network, reads are better: they run ahead.
func (f *File) InMemory() bool {
	local, ok := f.content.(*localFile)
	return ok && local.inMemory()
}

// An Extent is Length bytes at Offset.
type Extent struct{ Offset, Length int64 }

// Skim is [File.View] for several extents at once. Afterwards they no longer
// count as the process's memory, so a pass over a whole file stays small.
func (f *File) Skim(extents []Extent, use func(windows [][]byte)) error {
	for _, e := range extents {
		if err := f.Holds(e.Offset, e.Length); err != nil {
			return err
		}
	}
	if local, ok := f.content.(*localFile); ok {
		if mapped, err := local.skim(extents, use); mapped || err != nil {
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

func (f *localFile) inMemory() bool {
	h, err := f.acquire()
	if err != nil {
		return false
	}
	defer f.mu.RUnlock()
	const probes = 8
	for i := range int64(probes) {
		if !isCached(h.file, f.listed.size/(2*probes)*(2*i+1)) {
			return false
		}
	}
	return h.mapping() != nil
}

func (f *localFile) skim(extents []Extent, use func([][]byte)) (mapped bool, err error) {
	h, err := f.acquire()
	if err != nil {
		return false, err
	}
	defer f.mu.RUnlock()
	data := h.mapping()
	if data == nil {
		return false, nil
	}
	defer h.recoverFault(debug.SetPanicOnFault(true), &err)
	windows := make([][]byte, len(extents))
	for i, e := range extents {
		windows[i] = data[e.Offset:][:e.Length:e.Length]
	}
	use(windows)
	for _, e := range extents {
		release(data, e)
	}
	return true, nil
}
