package format

import (
	"slices"

	"laltweb/internal/dataset"
	"laltweb/internal/storage"
)

// Recoded is a source whose elements are stored in another form of the same width.
type Recoded struct {
	Stored dataset.Source
	Width  int
	// Decode rewrites one element in place.
	Decode func(element []byte)
}

// ReadFull implements [dataset.Source].
func (r Recoded) ReadFull(dst []byte, offset int64) error {
	return r.decode(r.Stored.ReadFull(dst, offset), storage.Range{Dst: dst})
}

// Gather implements [dataset.Source].
func (r Recoded) Gather(ranges []storage.Range) error {
	return r.decode(r.Stored.Gather(ranges), ranges...)
}

func (r Recoded) decode(err error, ranges ...storage.Range) error {
	if err != nil {
		return err
	}
	for _, each := range ranges {
		for element := range slices.Chunk(each.Dst, r.Width) {
			r.Decode(element)
		}
	}
	return nil
}
