package columnar

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"

	"laltweb/internal/budget"
	"laltweb/internal/storage"
	"laltweb/internal/tensor"
)

// A Codec is a kind of compression.
type Codec int64

// The codecs.
const (
	Uncompressed Codec = iota
	Snappy
	LZ4Block
	LZ4Frame
	Zstd
	Gzip
	Brotli
)

func (c Codec) String() string {
	return [...]string{"uncompressed", "Snappy", "LZ4", "LZ4", "zstd", "gzip", "Brotli"}[c]
}

const (
	// MaxPageSize bounds a page once decompressed or decoded.
	MaxPageSize = 1 << 30
	// Padding is the bytes past a page's end that vector code may read.
	Padding = 32

	// maxBlockRatio is the most that Snappy or LZ4 can expand a byte to.
	maxBlockRatio = 255
	// trustedSize is the most that is allocated on a header's claim alone. A buffer grows past it as data decompresses.
	trustedSize   = 4 << 20
	maxZstdWindow = 128 << 20
)

var errLonger = errors.New("there is more than its size says")

var zstdDecoders = sync.Pool{New: func() any {
	decoder, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow)) // The options are valid.
	return decoder
}}

// Check refuses a page whose claimed size is impossible or over the limit.
func (p Page) Check() error {
	switch {
	case p.Size > MaxPageSize:
		return fmt.Errorf("it claims to expand to %d bytes, over the limit of %d; if it does, write smaller batches or pages", p.Size, MaxPageSize)
	case p.Size < 0,
		p.Codec == Uncompressed && p.Size != p.Stored,
		(p.Codec == Snappy || p.Codec == LZ4Block || p.Codec == LZ4Frame) && p.Size > maxBlockRatio*p.Stored:
		return fmt.Errorf("it claims that %d %s bytes expand to %d", p.Stored, p.Codec, p.Size)
	}
	return nil
}

// load returns the page decompressed, in the inflater's memory.
func (p Page) load(file *storage.File, inflater *Inflater) (data []byte, err error) {
	release, err := budget.Pages.Reserve(context.Background(), p.Size)
	if err != nil {
		return nil, err
	}
	defer release()
	err = file.View(p.Offset, p.Stored, func(stored []byte) error {
		inflater.Open(p, stored)
		defer inflater.Close()
		data, err = inflater.First(p.Size)
		return err
	})
	return data, err
}

// An Inflater decompresses as much of a page as is asked for. It reuses its
// memory from page to page. The zero value is ready to use.
type Inflater struct {
	page   Page
	stored []byte
	out    []byte
	stream io.Reader
	// consumed is how far into stored a Snappy prefix has come.
	consumed int
}

// Open starts on a page that has passed [Page.Check]. [Inflater.Close] must follow.
func (f *Inflater) Open(page Page, stored []byte) {
	*f = Inflater{page: page, stored: stored, out: f.out[:0]}
}

// First returns the first n decompressed bytes, which last until the next Open.
func (f *Inflater) First(n int64) ([]byte, error) {
	if n > f.page.Size {
		return nil, fmt.Errorf("%d bytes of it are needed, but it has %d", n, f.page.Size)
	}
	if n > int64(len(f.out)) {
		if err := f.extend(int(n)); err != nil {
			return nil, fmt.Errorf("its %s data is corrupt: %w", f.page.Codec, err)
		}
	}
	f.out = slices.Grow(f.out, Padding)
	return f.out[:n], nil
}

func (f *Inflater) extend(n int) (err error) {
	size := int(f.page.Size)
	switch codec := f.page.Codec; {
	case codec == Uncompressed:
		f.out = append(slices.Grow(f.out, n-len(f.out)+Padding), f.stored[len(f.out):n]...)
	case codec == Snappy && n < size:
		f.out, f.consumed, err = snappyPrefix(f.out, f.stored, f.consumed, n)
	case codec == Snappy:
		if claimed, err := snappy.DecodedLen(f.stored); err != nil || claimed != size {
			return fmt.Errorf("it does not expand to %d bytes", size)
		}
		f.out, err = snappy.Decode(f.room(size), f.stored)
	case codec == LZ4Block:
		f.out = f.room(size)
		if n, err = lz4.UncompressBlock(f.stored, f.out); err == nil && n != size {
			return io.ErrUnexpectedEOF
		}
	default:
		err = f.extendStream(n)
	}
	return err
}

// room returns size bytes to overwrite, and padding.
func (f *Inflater) room(size int) []byte { return tensor.Resize(f.out, size+Padding)[:size] }

func (f *Inflater) extendStream(n int) (err error) {
	if f.stream == nil {
		if f.stream, err = openStream(f.page.Codec, bytes.NewReader(f.stored)); err != nil {
			return err
		}
	}
	for have := len(f.out); have < n; have = len(f.out) {
		step := min(n-have, max(3*have, trustedSize))
		f.out = slices.Grow(f.out, step+Padding)[:have+step]
		if _, err := io.ReadFull(f.stream, f.out[have:]); err != nil {
			return err
		}
	}
	if int64(n) < f.page.Size {
		return nil
	}
	return checkEnd(f.stream)
}

// checkEnd reads on to where a stream should end, which has its checksum verified.
func checkEnd(stream io.Reader) error {
	_, err := io.ReadFull(stream, make([]byte, 1))
	if err == nil {
		return errLonger
	} else if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

func openStream(codec Codec, stored io.Reader) (io.Reader, error) {
	switch codec {
	case Zstd:
		decoder := zstdDecoders.Get().(*zstd.Decoder)
		return decoder, decoder.Reset(stored)
	case Gzip:
		return gzip.NewReader(stored)
	case Brotli:
		return brotli.NewReader(stored), nil
	default:
		return lz4.NewReader(stored), nil
	}
}

// Close hands the decompressor on to the next page.
func (f *Inflater) Close() {
	switch stream := f.stream.(type) {
	case *zstd.Decoder:
		_ = stream.Reset(nil) // This only lets go of the page.
		zstdDecoders.Put(stream)
	case *lz4.Reader:
		stream.Reset(nil)
	}
	f.stored, f.stream = nil, nil
}
