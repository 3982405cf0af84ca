// Package streaming reads the formats of two libraries that stream training
// data: MosaicML's MDS and Lightning's litdata. In both, an index.json lists the
// shards and types their columns. A shard is, in little-endian order,
//
//	u32      N, the number of rows
//	u32[N+1] the byte at which each row starts, and the one at which the last ends
//	         in MDS only, a JSON description of the columns
//	rows     each a u32 size for some of its cells, and then the cells
//
// MDS gives a size for each cell that has no fixed one. litdata gives one for
// every cell, but none where a row is bare tokens. One MDS row with an int and
// the ndarray:uint16 [7, 9] is
//
//	06 00 00 00   2a 00 00 00 00 00 00 00   04 02 07 00 09 00
//	array's size  the int                   rank, length, values
//
// Compression covers the whole shard. Nothing pickled is ever run.
package streaming

import (
	"encoding/binary"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"

	"laltweb/internal/dataset"
	"laltweb/internal/format/jsonvalue"
	"laltweb/internal/tensor"
)

// A schema says how a shard's rows are laid out. It is cached with the index.
type schema struct {
	Cells   []cell
	Columns []column
	Assumed []string `json:"-"`
}

// A cell is one stretch of every row.
type cell struct {
	// Size is that of a cell of a fixed size, or 0.
	Size int64 `json:",omitempty"`
	// Counted is set when the row starts with its size. A cell with neither takes the rest of the row.
	Counted bool `json:",omitempty"`
}

type kind uint8

const (
	opaque kind = iota // bytes that are served as they are
	text
	scalar
	numbers // an array
	jsonText
	// The lists that are made of llm-foundry's turns.
	turnIDs
	turnMask
)

// A column is the cells from First up to End: one, but for a Python list in litdata.
type column struct {
	Name       string
	First, End int
	Kind       kind
	DType      tensor.DType `json:",omitempty"`
	// Encoding is the writer's name for it.
	Encoding string `json:",omitempty"`
	// An array has a header before its values, or else may have a fixed shape. Rank leaves out axes of length 1.
	Header header  `json:",omitempty"`
	Shape  []int64 `json:",omitempty"`
	Rank   int     `json:",omitempty"`
	// Untyped is set for an array whose DType is a guess.
	Untyped bool `json:",omitempty"`
	// JSON is the type of a jsonText.
	JSON *jsonvalue.Type `json:",omitempty"`
	// Used is set for the source of made-up lists.
	Used bool `json:",omitempty"`
}

// counted returns the bytes of the sizes with which a row starts.
func (s *schema) counted() (size int64) {
	for _, c := range s.Cells {
		if c.Counted {
			size += 4
		}
	}
	return size
}

// split fills bounds with the byte of the row at which each cell starts, and then the row's end.
func (s *schema) split(bounds []int64, row []byte) error {
	at, sizes := s.counted(), row
	if at > int64(len(row)) {
		return fmt.Errorf("it has %d bytes, but the sizes of its columns alone take %d", len(row), at)
	}
	for i, c := range s.Cells {
		size := c.Size
		if c.Counted {
			size, sizes = int64(binary.LittleEndian.Uint32(sizes)), sizes[4:]
		} else if size == 0 {
			size = int64(len(row)) - at
		}
		if c.Size != 0 && size != c.Size {
			return fmt.Errorf("a value of %d bytes is said to have %d", c.Size, size)
		}
		bounds[i], at = at, at+size
	}
	if bounds[len(s.Cells)] = at; at != int64(len(row)) {
		return fmt.Errorf("its columns need %d bytes, but it has %d", at, len(row))
	}
	return nil
}

func (c *column) field() dataset.Field {
	field := dataset.Field{Name: c.Name, Type: c.DType.String(), DType: c.DType}
	switch c.Kind {
	case opaque:
		field.Type = "binary: " + c.Encoding
	case text:
		field.Type, field.Text = "string", true
	case jsonText:
		field = c.JSON.Field(c.Name)
	case numbers, turnIDs, turnMask:
		for field.Depth < max(c.Rank, 1) {
			field.Type, field.Depth = "list<"+field.Type+">", field.Depth+1
		}
	}
	field.Used = c.Used
	return field
}

func (c *column) arrowField() arrow.Field {
	field := arrow.Field{Name: c.Name, Type: arrowTypes[c.DType], Nullable: true}
	switch c.Kind {
	case opaque:
		field.Type = arrow.BinaryTypes.Binary
	case text:
		field.Type = arrow.BinaryTypes.String
	case jsonText:
		field.Type = c.JSON.Arrow()
	case numbers, turnIDs, turnMask:
		for range max(c.Rank, 1) {
			field.Type = arrow.ListOf(field.Type)
		}
	}
	return field
}
