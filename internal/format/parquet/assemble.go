package parquet

import (
	"errors"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"laltweb/internal/format/columnar"
	"laltweb/internal/tensor"
)

var errMisshapen = errors.New("its levels are corrupt: they do not agree on its shape")

// assemble builds the array of a node's count elements from the entries of its leaves.
func assemble(n *node, count int, entriesOf func(*leaf) (*entries, error)) (arrow.ArrayData, error) {
	if n.leaf == nil {
		return array.MakeArrayOfNull(memory.DefaultAllocator, n.Type, count).Data(), nil
	}
	e, err := entriesOf(n.leaf)
	if err != nil {
		return nil, err
	}
	valid, err := n.validity(e, count)
	if err != nil {
		return nil, err
	}
	if n.children == nil {
		return newValues(n, e, valid, count)
	}
	childCount := count
	var offsets []int64
	if n.Type.ID() != arrow.STRUCT {
		offsets = n.offsets(e, count)
		childCount = int(offsets[count])
	}
	children := make([]arrow.ArrayData, len(n.children))
	for i, child := range n.children {
		if children[i], err = assemble(child, childCount, entriesOf); err != nil {
			return nil, err
		}
	}
	buffers := []*memory.Buffer{valid}
	switch t := n.Type.(type) {
	case *arrow.StructType:
	case *arrow.FixedSizeListType:
		children[0], err = fillNullLists(children[0], offsets, int64(t.Len()))
	default:
		buffers = append(buffers, offsetsBuffer(t, offsets))
	}
	if err != nil {
		return nil, err
	}
	return array.NewData(n.Type, count, buffers, children, columnar.CountNulls(valid, count), 0), nil
}

// validity returns the bitmap of a node's count elements, or nil if none is null. It checks that there are so many.
func (n *node) validity(e *entries, count int) (*memory.Buffer, error) {
	if n.children == nil && len(e.definitions) == count && e.count(n.leaf) == count {
		return nil, nil // Each entry is a value.
	}
	bits, found, nulls := make([]byte, bitutil.BytesForBits(int64(count))), 0, false
	for i := range e.starts(n.slot) {
		if found == count {
			return nil, errMisshapen
		}
		if e.definitions[i] >= n.present {
			bitutil.SetBit(bits, found)
		} else {
			nulls = true
		}
		found++
	}
	if found != count {
		return nil, errMisshapen
	} else if !nulls {
		return nil, nil
	}
	return memory.NewBufferBytes(bits), nil
}

// offsets returns where each of a list's count elements starts among its child's, and then their number.
func (n *node) offsets(e *entries, count int) []int64 {
	offsets, child := make([]int64, 0, count+1), n.children[0].slot
	// Where the child is the values and no list is empty or null, each entry is one of the child's.
	dense := uint32(child.repetition) == n.leaf.depth && e.count(n.leaf) == len(e.definitions)
	var elements int64
	var last int
	countUpTo := func(end int) {
		if dense {
			elements, last = int64(end), end
		}
		for ; last < end; last++ {
			if e.isStart(last, child) {
				elements++
			}
		}
		offsets = append(offsets, elements)
	}
	for start := range e.starts(n.slot) {
		countUpTo(start)
	}
	countUpTo(len(e.definitions))
	return offsets
}

// offsetsBuffer returns offsets at the width that a list or a string of the type has them.
func offsetsBuffer(t arrow.DataType, offsets []int64) *memory.Buffer {
	if t.Layout().Buffers[1].ByteWidth == 8 {
		return memory.NewBufferBytes(tensor.Bytes(offsets))
	}
	narrow := make([]int32, len(offsets))
	tensor.Convert(narrow, tensor.Int64, tensor.Bytes(offsets))
	return memory.NewBufferBytes(tensor.Bytes(narrow))
}

// fillNullLists gives each null list of a fixed size the values that Arrow expects and Parquet leaves out.
func fillNullLists(values arrow.ArrayData, offsets []int64, size int64) (arrow.ArrayData, error) {
	var lists []arrow.Array
	var filler arrow.Array
	for i, start := range offsets[:len(offsets)-1] {
		switch length := offsets[i+1] - start; {
		case length == size:
			lists = append(lists, array.MakeFromData(array.NewSliceData(values, start, start+size)))
		case length != 0 || size*int64(len(offsets)) > maxEntries:
			return nil, errMisshapen
		default:
			if filler == nil {
				filler = array.MakeArrayOfNull(memory.DefaultAllocator, values.DataType(), int(size))
			}
			lists = append(lists, filler)
		}
	}
	if filler == nil {
		return values, nil
	}
	filled, err := array.Concatenate(lists, memory.DefaultAllocator)
	if err != nil {
		return nil, err
	}
	return filled.Data(), nil
}
