package columnar

import (
	"laltweb/internal/format/pagecache"
	"laltweb/internal/storage"
)

// Buffers reads stretches of a file's pages, as they are once decompressed.
type Buffers struct {
	file  *storage.File
	owner pagecache.Owner
}

// NewBuffers returns the reader of a file's pages.
func NewBuffers(file *storage.File) Buffers { return Buffers{file, pagecache.NewOwner()} }

// Read returns n bytes of a page from an offset, in memory of their own. They must be within its size.
func (b Buffers) Read(page Page, offset, n int64) ([]byte, error) {
	if n == 0 {
		return nil, nil
	}
	if page.Codec == Uncompressed {
		data := make([]byte, n)
		return data, b.file.ReadFull(data, page.Offset+offset)
	}
	if err := page.Check(); err != nil {
		return nil, err
	}
	values, err := pagecache.Get(b.owner, page.Offset, func() (Values, error) {
		data, err := page.load(b.file, new(Inflater))
		return Plain(data), err
	})
	if err != nil {
		return nil, err
	}
	data := make([]byte, n)
	return data, values.Read(data, offset)
}
