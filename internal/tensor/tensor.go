package tensor

import (
	"cmp"
	"fmt"

	"laltweb/internal/storage"
)

// A Tensor says where an array's elements lie.
type Tensor struct {
	Name string
	// DType is 0 for a type that cannot be read, and ForeignType then names it.
	DType       DType
	ForeignType string
	Shape       []int64
	BigEndian   bool
	// ColumnMajor is set when the first axis varies fastest. It rules out chunks.
	ColumnMajor bool

	File *storage.File
	// External is set when File is not the file that lists the tensor.
	External bool
	// Data holds all the elements, unless ChunkShape is set.
	Data Chunk
	// ChunkShape cuts the tensor into a grid of row-major chunks, those at an
	// edge clipped. Chunks holds them by their row-major number in the grid.
	ChunkShape []int64
	Chunks     map[int64]Chunk

	// Err is the reason why the tensor cannot be read, if its format found one.
	Err error
}

// A Chunk is a range of a file that holds elements.
type Chunk struct {
	Offset, Length int64
	// Decode is nil where the range is the elements themselves. Otherwise it
	// fills dst exactly or fails. It may be called concurrently.
	Decode func(dst, stored []byte) error
	// Err is the reason why the chunk cannot be read, if its format found one.
	Err error
}

// TypeName returns numpy's name for the type of the elements.
func (t *Tensor) TypeName() string {
	if t.DType == 0 {
		return cmp.Or(t.ForeignType, "unknown")
	}
	return t.DType.String()
}

// Size returns the bytes that the elements take once decoded. Where the type or
// the shape does not tell, it returns the bytes stored.
func (t *Tensor) Size() int64 {
	if t.DType != 0 {
		if size, err := ByteSize(t.DType, t.Shape); err == nil {
			return size
		}
	}
	return t.Data.Length
}

// Problem returns a reason why not all of the tensor can be read, or nil. It
// reads no elements, so it misses damage inside a compressed chunk.
func (t *Tensor) Problem() error {
	all, err := t.Select("", false)
	if err != nil {
		return err
	}
	return all.Verify()
}

// check finds the faults that concern every selection.
func (t *Tensor) check() error {
	if t.Err != nil {
		return t.Err
	}
	if t.DType == 0 {
		return fmt.Errorf("its dtype, %s, is not supported", t.TypeName())
	}
	size, err := ByteSize(t.DType, t.Shape)
	if err != nil || t.ChunkShape != nil {
		return err
	}
	return t.checkChunk(t.Data, t.Shape, size)
}

// maxDecodedChunk bounds the memory that one chunk may take.
const maxDecodedChunk = 1 << 30

func (t *Tensor) checkChunk(c Chunk, shape []int64, size int64) error {
	switch {
	case c.Err != nil:
		return c.Err
	case c.Decode == nil && c.Length != size:
		return fmt.Errorf("%s of shape %v needs %d bytes, but %d are stored", t.DType, shape, size, c.Length)
	case c.Decode != nil && max(size, c.Length) > maxDecodedChunk:
		return fmt.Errorf("%d bytes must be decoded at once, over the limit of %d", max(size, c.Length), maxDecodedChunk)
	}
	return t.File.Holds(c.Offset, c.Length)
}

// withName puts the tensor's name before an error, if there is one.
func (t *Tensor) withName(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("tensor %.200q: %w", t.Name, err)
}
