package columnar

import (
	"laltweb/internal/format/pagecache"
	"laltweb/internal/storage"
	"laltweb/internal/tensor"
)

// Buffers reads stretches of a file's pages, as they are once decompressed.
type Buffers struct {
	file  *storage.File
	owner pagecache.Owner
	large LargePages
}

// NewBuffers returns the reader of a file's pages.
func NewBuffers(file *storage.File) *Buffers {
	return &Buffers{file: file, owner: pagecache.NewOwner()}
}

// Read returns n bytes of a page from an offset, in memory of their own. They must be within its size.
func (b *Buffers) Read(page Page, offset, n int64) ([]byte, error) {
	if n == 0 {
		return nil, nil
	}
	if page.Codec == Uncompressed {
		data := make([]byte, n)
		return data, b.file.ReadFull(data, page.Offset+offset)
	}
	values, err := b.open(page)
	if err != nil {
		return nil, err
	}
	data := make([]byte, n)
	return data, values.Read(data, offset)
}

func (b *Buffers) open(page Page) (Values, error) {
	if err := page.Check(); err != nil {
		return nil, err
	}
	if page.IsLarge(tensor.Uint8) {
		return b.large.Values(b.file, page, tensor.Uint8, PlainDecoders, nil), nil
	}
	return pagecache.Get(b.owner, page.Offset, func() (Plain, error) { return page.load(b.file, new(Inflater)) })
}
