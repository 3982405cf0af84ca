// Package rowwise holds what the formats that store one row after another
// share: JSONL, MDS and litdata.
//
// Indexing notes the byte at which each row starts, and for each list in use
// the byte at which each row's values start. A sample is then read from there,
// with no need to parse its row. In a compressed file those are bytes of what it unpacks to.
package rowwise

import (
	"bytes"
	"compress/bzip2"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"

	"laltweb/internal/dataset"
	"laltweb/internal/storage"
)

const (
	// MaxRow bounds the bytes of one row.
	MaxRow        = 1 << 30
	maxZstdWindow = 128 << 20
)

// Content is a file's rows, as bytes that can be read anywhere.
type Content struct {
	reader
	File *storage.File
	// Packed is set when the bytes are not those of the file.
	Packed bool
}

type reader interface {
	io.ReaderAt
	dataset.Source
}

// Open returns the content of a file. Decode is nil for one that is stored as it is.
func Open(file *storage.File, decode storage.Decoder) Content {
	if decode == nil {
		return Content{reader: file, File: file}
	}
	if file.Size() == 0 { // Decoders take that for an empty stream, but every compressor writes something.
		decode = func(io.Reader) (io.Reader, error) { return nil, io.ErrUnexpectedEOF }
	}
	return Content{reader: file.Unpack(decode), File: file, Packed: true}
}

// ReadSize returns how many bytes to read at once: few enough for the processor's cache, or enough to be worth a round trip.
func (c Content) ReadSize() int {
	if c.File.Remote() && !c.Packed {
		return 4 << 20
	}
	return 256 << 10
}

// View is [storage.File.View].
func (c Content) View(offset, length int64, use func([]byte) error) error {
	if !c.Packed {
		return c.File.View(offset, length, use)
	}
	data := make([]byte, length)
	if err := c.ReadFull(data, offset); err != nil {
		return err
	}
	return use(data)
}

var unpackingTurns = sync.OnceValue(func() chan struct{} { return make(chan struct{}, storage.UnpackAtOnce()) })

// TakeTurn waits until the content may be read through. Only so many decoders fit in memory.
func (c Content) TakeTurn(ctx context.Context) (done func(), err error) {
	if !c.Packed {
		return func() {}, nil
	}
	select {
	case unpackingTurns() <- struct{}{}:
		return func() { <-unpackingTurns() }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// Decoder returns the decoder that has a name or an extension, such as "gz" or "zstd:7", or nil for "".
func Decoder(name string) (storage.Decoder, error) {
	switch codec, _, _ := strings.Cut(name, ":"); codec {
	case "":
		return nil, nil
	case "gz", "gzip":
		return func(r io.Reader) (io.Reader, error) { return gzip.NewReader(r) }, nil
	case "zst", "zstd":
		return unzstd, nil
	case "bz2":
		return func(r io.Reader) (io.Reader, error) { return bzip2.NewReader(r), nil }, nil
	case "br":
		return func(r io.Reader) (io.Reader, error) { return brotli.NewReader(r), nil }, nil
	case "snappy":
		return unsnap, nil
	}
	return nil, fmt.Errorf("it is compressed with %.40q, which laltweb does not read", name)
}

func unzstd(r io.Reader) (io.Reader, error) {
	return zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow))
}

// unsnap decodes a file that is one Snappy block.
func unsnap(r io.Reader) (io.Reader, error) {
	const mostGrowth = 32
	block, err := io.ReadAll(io.LimitReader(r, MaxRow))
	if err != nil {
		return nil, err
	}
	if size, err := snappy.DecodedLen(block); err != nil || size > min(mostGrowth*len(block), MaxRow) {
		return nil, snappy.ErrCorrupt
	}
	data, err := snappy.Decode(nil, block)
	return bytes.NewReader(data), err
}

// DescribeUnpackError words the error that ended the decoding of a file.
func DescribeUnpackError(file *storage.File, err error) string {
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return fmt.Sprintf("its compressed data is cut short, at %d bytes", file.Size())
	case errors.Is(err, zstd.ErrWindowSizeExceeded), errors.Is(err, zstd.ErrDecoderSizeExceeded):
		return fmt.Sprintf("its zstd window is over the limit of %d bytes; compress it without --long", maxZstdWindow)
	}
	return "it cannot be unpacked: " + err.Error()
}
