package rowwise

import (
	"encoding/binary"

	"laltweb/internal/dataset"
	"laltweb/internal/storage"
	"laltweb/internal/tensor"
	"laltweb/internal/tensor/kernel"
)

// places finds the rows, or one of their lists.
type places struct {
	distances      *dataset.Index
	first, longest int64
	// table, unless 0, is the byte of content at which the rows' own offsets are. There are then no distances.
	table   int64
	content Content
}

func (r *Rows) places(k int) places {
	if k == 0 && r.RowTable > 0 {
		return places{longest: MaxRow, table: r.RowTable, content: r.content}
	}
	return places{distances: r.layout.Offsets[k], first: r.First[k], longest: r.Longest[k]}
}

// starts fills dst with the byte at which each row's bytes start, from first on. After the last row comes its end.
func (p *places) starts(dst []int64, first int64) error {
	if p.table == 0 {
		p.distances.Bounds(dst, first)
		for i := range dst {
			dst[i] += p.first
		}
		return nil
	}
	return p.content.File.View(p.table+4*first, 4*int64(len(dst)), func(table []byte) error {
		for i := range dst {
			if dst[i] = int64(binary.LittleEndian.Uint32(table[4*i:])); i > 0 && dst[i] < dst[i-1] {
				return errRowChanged
			}
		}
		return nil
	})
}

// pairs fills dst with two starts for each of some rows: its own, and the next row's.
func (p *places) pairs(dst []int64, rows []dataset.RowPlace) error {
	if p.table == 0 {
		for i, place := range rows {
			start, size := p.distances.Span(place.Row)
			dst[2*i], dst[2*i+1] = p.first+start, p.first+start+size
		}
		return nil
	}
	// One gather lets the reads overlap, be they from memory or from a disk.
	table, ranges := make([]uint32, len(dst)), make([]storage.Range, len(rows))
	for i, place := range rows {
		ranges[i] = storage.Range{Offset: p.table + 4*place.Row, Dst: tensor.Bytes(table[2*i:][:2])}
	}
	err := p.content.Gather(ranges)
	kernel.Convert(dst, table)
	return err
}

// extent returns a stretch that covers the row which starts at starts[0].
func (p *places) extent(starts []int64) (offset, size int64) {
	return starts[0], min(starts[1]-starts[0], p.longest)
}
