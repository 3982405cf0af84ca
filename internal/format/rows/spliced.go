package rows

import (
	"slices"

	"laltweb/internal/dataset"
	"laltweb/internal/storage"
	"laltweb/internal/tensor"
)

// A part is a list that gives each row of a spliced column a stretch. Without a column, its values are zeros.
type part struct {
	column  dataset.Column
	lengths *dataset.Index
}

// spliced returns the column in which each row is that row of each part in
// turn, cut or filled up to its length in rows.
func spliced(rows *dataset.Index, fill int64, parts ...part) dataset.Column {
	dtype := parts[0].column.DType
	if dtype == 0 {
		dtype = tensor.Int8
	} else if slices.ContainsFunc(parts, func(p part) bool { return p.column.DType != dtype }) {
		dtype = tensor.Int64
		for i := range parts {
			parts[i].column = widened(parts[i].column)
		}
	}
	s := splicer{rows, parts, tensor.Bytes([]int64{fill})[:dtype.Size()]}
	return dataset.Column{DType: dtype, Source: derived(s.read)}
}

type splicer struct {
	rows  *dataset.Index
	parts []part
	// fill is one value, as stored.
	fill []byte
}

func (s splicer) read(ranges []storage.Range, fetch fetcher) error {
	size := int64(len(s.fill))
	wanted := make([][]storage.Range, len(s.parts))
	for _, r := range ranges {
		if len(r.Dst) == 0 {
			continue
		}
		row, position := s.rows.Locate(r.Offset / size)
		for dst := r.Dst; len(dst) > 0; row, position = row+1, 0 {
			_, length := s.rows.Span(row)
			n := min((length-position)*size, int64(len(dst)))
			s.planRow(wanted, dst[:n], row, position)
			dst = dst[n:]
		}
	}
	for i, p := range s.parts {
		if len(wanted[i]) == 0 {
			continue
		}
		if err := fetch(p.column, wanted[i]); err != nil {
			return err
		}
	}
	return nil
}

// planRow divides dst, which is a row from a position on, among the parts, and fills in what none of them stores.
func (s splicer) planRow(wanted [][]storage.Range, dst []byte, row, position int64) {
	size := int64(len(s.fill))
	for i, p := range s.parts {
		start, length := p.lengths.Span(row)
		if n := min((length-position)*size, int64(len(dst))); n > 0 {
			if p.column.Source == nil {
				clear(dst[:n])
			} else {
				wanted[i] = append(wanted[i], storage.Range{Offset: (start + position) * size, Dst: dst[:n]})
			}
			dst = dst[n:]
		}
		position = max(position-length, 0)
	}
	for filled := copy(dst, s.fill); filled < len(dst); filled *= 2 {
		copy(dst[filled:], dst[:filled])
	}
}
