package rows

import (
	"laltweb/internal/dataset"
	"laltweb/internal/tensor"
)

// Columns implements [format.Reader]. A list that needs no change is served as
// the format opened it, and the others through a [derived] source.
func (r Reader) Columns(layout *dataset.Layout) (dataset.Columns, error) {
	opened, err := r.Table.OpenLists(layout)
	if err != nil {
		return dataset.Columns{}, err
	}
	columns := dataset.Columns{IDs: opened.Lists[0], FileOffset: opened.FileOffset, Table: opened.Table}
	var masks []dataset.Column
	for i, list := range layout.Lists {
		stored := part{column: opened.Lists[i], lengths: list.Lengths}
		switch list.Role {
		case rolePrompt:
			answer := part{column: opened.Lists[0], lengths: layout.Lists[0].Lengths}
			columns.IDs, columns.FileOffset = spliced(layout.Index, 0, stored, answer), nil
			masks = append(masks, spliced(layout.Index, 1, part{lengths: list.Lengths}))
		case roleLabels:
			columns.Labels = fitted(layout.Index, dataset.IgnoredLabel, stored)
		case roleAttention:
			columns.Attention = fitted(layout.Index, 1, stored.asMask())
		case roleMask:
			mask := fitted(layout.Index, 0, stored.asMask())
			if layout.Mask.Shifted && isLossMask(list) {
				mask = realigned(layout, mask)
			}
			masks = append(masks, mask)
		}
	}
	if masks != nil {
		columns.Labels, columns.LossMask = intersected(masks), true
	}
	if columns.FileOffset == nil {
		columns.FileOffset = func(int64) int64 { return -1 }
	}
	return columns, nil
}

// fitted returns a list's values with each row cut, or filled up, to its length in rows.
func fitted(rows *dataset.Index, fill int64, list part) dataset.Column {
	if list.lengths == rows {
		return list.column
	}
	if list.column.DType != tensor.Int32 {
		list.column = widened(list.column)
	}
	return spliced(rows, fill, list)
}

// asMask makes a weight such as 0.5 count as 1, where converting it would give 0.
func (p part) asMask() part {
	if dtype := p.column.DType; !dtype.IsInteger() && dtype != tensor.Bool {
		p.column = mapped(p.column, tensor.Int8, func(dst []byte, stored []byte) {
			weights := make([]float64, len(dst))
			tensor.Convert(weights, dtype, stored)
			for i, weight := range weights {
				if dst[i] = 0; weight != 0 {
					dst[i] = 1
				}
			}
		})
	}
	return p
}
