package streaming

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"sync"

	"laltweb/internal/dataset"
	"laltweb/internal/format"
	"laltweb/internal/format/jsonvalue"
	"laltweb/internal/format/rowwise"
	"laltweb/internal/storage"
	"laltweb/internal/tensor"
)

// The columns are judged by up to sampleRows rows, fewer if they pass sampleBytes.
const (
	sampleRows  = 16
	sampleBytes = 128 << 10
)

// maxRows bounds the table of offsets, which is read whole.
const maxRows = 1 << 26

// A shard is a [rows.Table].
type shard struct {
	content rowwise.Content
	*entry
	schema func() (*schema, error)

	// description is what lies between the offsets and the first row.
	description []byte
	firstRows   [][]byte
}

// newShard returns a shard that fails with fault, if that is not nil.
func newShard(content rowwise.Content, e *entry, fault error) *shard {
	s := &shard{content: content, entry: e}
	s.schema = sync.OnceValues(func() (*schema, error) {
		if fault != nil {
			return nil, fault
		}
		defer func() { s.description, s.firstRows = nil, nil }()
		if err := s.readStart(); err != nil {
			return nil, err
		}
		return e.describe(s)
	})
	return s
}

func (s *shard) Fields() ([]dataset.Field, error) {
	schema, err := s.schema()
	if err != nil {
		return nil, err
	}
	return schema.fields(), nil
}

func (s *schema) fields() (fields []dataset.Field) {
	for i := range s.Columns {
		fields = append(fields, s.Columns[i].field())
	}
	return fields
}

// startsWithOffsets reports whether the first row starts right after the offsets, as in litdata.
func startsWithOffsets(head []byte) bool {
	return len(head) >= 8 && int64(binary.LittleEndian.Uint32(head[4:])) == tableSize(int64(binary.LittleEndian.Uint32(head)))
}

// offsetsStart is the byte at which the offsets follow the number of rows.
const offsetsStart = 4

func tableSize(rows int64) int64 { return 4 * (rows + 2) }

// read returns a range of the content. It allocates only as much as proves to be there.
func (s *shard) read(offset, size int64) (data []byte, err error) {
	for int64(len(data)) < size && err == nil {
		held := len(data)
		data = append(make([]byte, 0, min(size, int64(held+max(held, 1<<20)))), data...)
		data = data[:cap(data)]
		var n int
		n, err = s.content.ReadAt(data[held:], offset+int64(held))
		data = data[:held+n]
	}
	return data, err
}

// readOffsets returns the number of rows, and the offsets of up to so many of them.
func (s *shard) readOffsets(most int64) (rows int64, offsets []uint32, err error) {
	data, err := s.read(0, tableSize(0))
	if err == nil {
		rows = int64(binary.LittleEndian.Uint32(data))
		if first := int64(binary.LittleEndian.Uint32(data[4:])); first < tableSize(rows) {
			return 0, nil, fmt.Errorf("it claims %d rows, whose offsets need %d bytes, but its first row is at byte %d; the header is corrupt",
				rows, tableSize(rows), first)
		}
		if rows > maxRows {
			return 0, nil, fmt.Errorf("it claims %d rows, over the limit of %d for one shard", rows, maxRows)
		}
		data, err = s.read(0, tableSize(min(rows, most)))
	}
	switch {
	case err == nil:
		return rows, tensor.Cast[uint32](data[offsetsStart:]), nil
	case storage.IsReadError(err):
		return 0, nil, err
	case errors.Is(err, io.EOF):
		return 0, nil, errors.New(format.CutHeader(s.content.File, tableSize(rows)))
	}
	return 0, nil, errors.New(rowwise.DescribeUnpackError(s.content.File, err))
}

// readStart reads the description and the first rows, as far as they are intact.
func (s *shard) readStart() error {
	rows, offsets, err := s.readOffsets(sampleRows)
	if err != nil {
		return err
	}
	start := tableSize(rows)
	end := int64(offsets[0])
	for _, offset := range offsets[1:] {
		if int64(offset) < end || end-start > sampleBytes || int64(offset)-start > rowwise.MaxRow {
			break
		}
		end = int64(offset)
	}
	data, err := s.read(start, min(end-start, rowwise.MaxRow))
	if storage.IsReadError(err) {
		return err
	}
	s.description = data[:min(int64(offsets[0])-start, int64(len(data)))]
	for i, offset := range offsets[1:] {
		if offset < offsets[i] || int64(offset)-start > int64(len(data)) {
			break
		}
		s.firstRows = append(s.firstRows, data[int64(offsets[i])-start:int64(offset)-start])
	}
	return nil
}

// firstCells returns a column's cell in each of the first rows that is sound.
func (s *shard) firstCells(schema *schema, c *column) (cells [][]byte) {
	bounds := make([]int64, len(schema.Cells)+1)
	for _, row := range s.firstRows {
		if schema.split(bounds, row) == nil {
			cells = append(cells, row[bounds[c.First]:bounds[c.End]])
		}
	}
	return cells
}

// settleTypes completes the columns whose type only their values tell.
func (s *shard) settleTypes(schema *schema) {
	var parser jsonvalue.Parser
	for i := range schema.Columns {
		switch c := &schema.Columns[i]; c.Kind {
		case jsonText:
			c.JSON = &jsonvalue.Type{}
			for _, data := range s.firstCells(schema, c) {
				if _, err := parser.Parse(data, c.JSON); err == nil {
					parser.Learn(c.JSON)
				}
			}
		case numbers:
			for _, data := range s.firstCells(schema, c) {
				if a, err := c.readArray(data, nil); err == nil && (c.DType == 0 || a.dtype == c.DType) {
					c.DType, c.Rank = a.dtype, max(c.Rank, len(a.shape))
				}
			}
			if c.DType == 0 {
				c.DType = tensor.Int64 // No row is sound, which indexing will report.
			}
		}
	}
}
