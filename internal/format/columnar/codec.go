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
	"golang.org/x/sync/semaphore"

	"laltweb/internal/storage"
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
	// trustedSize is allocated on a page's word. More has to be decompressed first.
	trustedSize   = 4 << 20
	maxZstdWindow = 128 << 20
)

var errLonger = errors.New("there is more than its size says")

// loading bounds the bytes of all pages that are being decompressed.
var loading = semaphore.NewWeighted(MaxPageSize)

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

// load returns the page decompressed.
func (p Page) load(file *storage.File) (data []byte, err error) {
	if err := loading.Acquire(context.Background(), p.Size); err != nil {
		return nil, err
	}
	defer loading.Release(p.Size)
	err = file.View(p.Offset, p.Stored, func(stored []byte) error {
		inflater := Inflater{Page: p, Stored: stored}
		defer inflater.Close()
		data, err = inflater.First(p.Size)
		return err
	})
	return data, err
}

// An Inflater decompresses as much of a page as is asked for. The page must have passed [Page.Check].
type Inflater struct {
	Page   Page
	Stored []byte

	out    []byte
	stream io.Reader
	// consumed is how far into Stored a Snappy prefix has come.
	consumed int
}

// First returns the first n decompressed bytes, in memory of their own.
func (f *Inflater) First(n int64) ([]byte, error) {
	if n > f.Page.Size {
		return nil, fmt.Errorf("%d bytes of it are needed, but it has %d", n, f.Page.Size)
	}
	if n > int64(len(f.out)) {
		if err := f.extend(int(n)); err != nil {
			return nil, fmt.Errorf("its %s data is corrupt: %w", f.Page.Codec, err)
		}
	}
	f.out = slices.Grow(f.out, Padding)
	return f.out[:n], nil
}

func (f *Inflater) extend(n int) (err error) {
	size := int(f.Page.Size)
	switch codec := f.Page.Codec; {
	case codec == Uncompressed:
		f.out = append(slices.Grow(f.out, n-len(f.out)+Padding), f.Stored[len(f.out):n]...)
	case codec == Snappy && n < size:
		f.out, f.consumed, err = snappyPrefix(f.out, f.Stored, f.consumed, n)
	case codec == Snappy:
		if claimed, err := snappy.DecodedLen(f.Stored); err != nil || claimed != size {
			return fmt.Errorf("it does not expand to %d bytes", size)
		}
		f.out, err = snappy.Decode(make([]byte, size, size+Padding), f.Stored)
	case codec == LZ4Block:
		f.out = make([]byte, size, size+Padding)
		if n, err = lz4.UncompressBlock(f.Stored, f.out); err == nil && n != size {
			return io.ErrUnexpectedEOF
		}
	default:
		err = f.extendStream(n)
	}
	return err
}

func (f *Inflater) extendStream(n int) (err error) {
	if f.stream == nil {
		if f.stream, err = openStream(f.Page.Codec, bytes.NewReader(f.Stored)); err != nil {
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
	if int64(n) < f.Page.Size {
		return nil
	}
	// Reaching the end has the stream's checksum verified.
	if _, err = io.ReadFull(f.stream, make([]byte, 1)); err == nil {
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
}
