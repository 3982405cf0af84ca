package flat

import (
	"cmp"
	"fmt"

	"laltweb/internal/dataset"
	"laltweb/internal/storage"
	"laltweb/internal/tensor"
)

// AttachMask checks a loss mask, which has one byte for each of the tokens
// that were written, and notes the result in the layout. The mask may be nil.
// One of another size could be out of step anywhere, so it is left out.
func AttachMask(layout *dataset.Layout, mask *storage.File, tokens int64) {
	switch {
	case mask == nil:
	case mask.Size() == tokens:
		layout.LabelType = tensor.Uint8
	default:
		layout.Mask.Lost = true
		layout.Problem = cmp.Or(layout.Problem, fmt.Sprintf(
			"the mask %s needs %d bytes, one for each token, but %d are present, so no sample has labels; "+
				"one of the files is cut short, or they are from different runs", mask.Name(), tokens, mask.Size()))
	}
}

// Columns returns the ids, and the mask if [AttachMask] accepted it.
func Columns(layout *dataset.Layout, ids dataset.Column, mask *storage.File) dataset.Columns {
	columns := dataset.Columns{IDs: ids}
	if layout.LabelType != 0 {
		columns.Labels, columns.LossMask = dataset.Column{Source: mask, DType: layout.LabelType}, true
	}
	return columns
}
