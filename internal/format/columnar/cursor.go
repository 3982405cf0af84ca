package columnar

import (
	"slices"

	"laltweb/internal/storage"
	"laltweb/internal/tensor"
)

// These say how far a cursor reads ahead. A few more kilobytes cost a local read
// nothing. A remote read has to be worth its round trip, unless the last skip was
// long: then the next skip will be too, and most of the bytes would go unused.
const (
	localReadAhead  = 8 << 10
	remoteReadAhead = 4 << 20
	sparseReadAhead = 64 << 10
	longSkip        = 256 << 10
)

// A Cursor reads forward through a stretch of a file, skipping what is not asked for.
type Cursor struct {
	File *storage.File
	// End is where reading ahead stops.
	End int64

	start  int64
	window []byte
	// reached is where the last Read ended.
	reached int64
}

// Read returns bytes of the file, which last until the next call.
func (c *Cursor) Read(offset, length int64) ([]byte, error) {
	if err := c.File.Holds(offset, length); err != nil || length == 0 {
		return nil, err
	}
	if offset < c.start || offset+length > c.start+int64(len(c.window)) {
		if err := c.move(offset, length); err != nil {
			return nil, err
		}
	}
	c.reached = offset + length
	return slices.Clip(c.window[offset-c.start:][:length]), nil
}

// move starts the window at offset, and keeps what it already has from there on.
func (c *Cursor) move(offset, length int64) error {
	ahead := int64(localReadAhead)
	switch {
	case c.File.Remote() && offset-c.reached >= longSkip:
		ahead = sparseReadAhead
	case c.File.Remote():
		ahead = remoteReadAhead
	}
	var kept []byte
	if offset >= c.start {
		kept = c.window[min(offset-c.start, int64(len(c.window))):]
	}
	size := max(length, min(ahead, c.End-offset))
	c.start, c.window = offset, tensor.Resize(c.window, int(size))
	n := copy(c.window, kept)
	err := c.File.ReadFull(c.window[n:], offset+int64(n))
	if err != nil {
		c.window = nil
	}
	return err
}

// View is [storage.File.View], for a large range of which use may touch little.
func (c *Cursor) View(offset, length int64, use func([]byte) error) error {
	if length > localReadAhead && !c.File.Remote() {
		return c.File.View(offset, length, use)
	}
	data, err := c.Read(offset, length)
	if err != nil {
		return err
	}
	return use(data)
}
