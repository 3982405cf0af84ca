package export

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

// Polars stores strings as views into shared buffers. A slice of such an array keeps all those
// buffers, and a join keeps them once for each slice, with the text of the rows that were left out.

// isView reports whether a type is, or is stored as, a string or binary view.
func isView(t arrow.DataType) bool {
	if extension, ok := t.(arrow.ExtensionType); ok {
		t = extension.StorageType()
	}
	_, ok := t.(arrow.BinaryViewDataType)
	return ok
}

func hasViews(data arrow.ArrayData) bool {
	return isView(data.DataType()) || slices.ContainsFunc(data.Children(), hasViews)
}

// compactViews returns an array without the bytes that none of its views refers to.
func compactViews(data arrow.ArrayData) arrow.ArrayData {
	if !isView(data.DataType()) {
		children := slices.Clone(data.Children())
		for i, child := range children {
			children[i] = compactViews(child)
		}
		if slices.Equal(children, data.Children()) {
			return data
		}
		return array.NewData(data.DataType(), data.Len(), data.Buffers(), children, data.NullN(), data.Offset())
	}
	views, builder := array.NewBinaryViewData(data), array.NewBinaryViewBuilder(memory.DefaultAllocator)
	for i := range views.Len() {
		if views.IsNull(i) {
			builder.AppendNull()
		} else {
			builder.Append(views.Value(i))
		}
	}
	compact := builder.NewArray().Data()
	return array.NewData(data.DataType(), compact.Len(), compact.Buffers(), nil, compact.NullN(), 0)
}
