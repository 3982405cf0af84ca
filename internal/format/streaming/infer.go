package streaming

import (
	"math/bits"
	"slices"

	"laltweb/internal/format/rowwise"
)

// inferredAtOnce keeps the sizes and lengths in the processor's nearest cache.
const inferredAtOnce = 512

// measureCells returns the bytes of the cells that have a fixed size, and the number of the others.
func measureCells(cells []cell) (fixed int64, variable int) {
	for _, c := range cells {
		if fixed += c.Size; c.Size == 0 {
			variable++
		}
	}
	return fixed, variable
}

// anchorOf returns where a column's array ends in every row, or nil if cells of no fixed size lie on both sides of that.
func (s *schema) anchorOf(c *column) *rowwise.Anchor {
	if c.Kind != numbers {
		return nil
	}
	if after, variable := measureCells(s.Cells[c.End:]); variable == 0 {
		return &rowwise.Anchor{Distance: after, FromEnd: true}
	}
	if before, variable := measureCells(s.Cells[:c.End]); variable == 0 {
		return &rowwise.Anchor{Distance: s.counted() + before}
	}
	return nil
}

// An inferrer tells the lengths of rows' lists from the rows' sizes alone, so that indexing need not read them.
type inferrer struct {
	// fixed is the bytes of a row besides its cell of no fixed size, if it has one.
	fixed       int64
	hasVariable bool
	// varying is the list that has that cell, and varyingFixed the bytes of the list's other cells. It may be nil.
	varying      *column
	varyingFixed int64
	// first is varying's array in the first row, and varyingLengths its entry of lengths.
	first          array
	varyingLengths []int64

	sizes   []int64
	lengths [][]int64
}

// newInferrer takes each list's array in the first row. It returns nil if more than one cell has no fixed size.
func newInferrer(s *schema, lists []*column, first []array) *inferrer {
	fixed, variable := measureCells(s.Cells)
	if variable > 1 {
		return nil
	}
	f := &inferrer{fixed: s.counted() + fixed, hasVariable: variable == 1, sizes: make([]int64, inferredAtOnce)}
	for i, c := range lists {
		f.lengths = append(f.lengths, slices.Repeat([]int64{first[i].length}, inferredAtOnce))
		if own, variable := measureCells(s.Cells[c.First:c.End]); variable > 0 {
			f.varying, f.varyingFixed, f.first, f.varyingLengths = c, own, first[i], f.lengths[i]
		}
	}
	return f
}

// infer returns the sizes of some rows at the start of offsets, and each list's lengths in them. It stops before any that has to be read.
func (f *inferrer) infer(offsets []uint32) (sizes []int64, lengths [][]int64) {
	sizes = f.sizes[:min(len(offsets)-1, inferredAtOnce)]
	for i := range sizes {
		if sizes[i] = int64(offsets[i+1] - offsets[i]); sizes[i] < f.fixed || !f.hasVariable && sizes[i] != f.fixed {
			sizes = sizes[:i]
			break
		}
	}
	if f.varying != nil {
		sizes = sizes[:f.inferVarying(sizes)]
	}
	return sizes, f.lengths
}

// inferVarying sets the lengths of the varying list, given that it has as many axes as in the first row. It returns for how many rows it could.
func (f *inferrer) inferVarying(sizes []int64) int {
	c, lengths, others := f.varying, f.varyingLengths[:len(sizes)], f.fixed-f.varyingFixed
	shift := bits.TrailingZeros(uint(c.DType.Size())) & 63 // Dividing would take most of the time.
	if c.Header != mdsShape && c.Header != mdsTypeAndShape {
		for i, size := range sizes {
			size -= others + f.first.start
			if lengths[i] = size >> shift; size < 0 || lengths[i]<<shift != size {
				return i
			}
		}
		return len(sizes)
	}
	// MDS writes the axes in the fewest bytes that hold the longest: 1 below 2^8, 2 below 2^16, and else 4.
	axes := int64(f.first.axes)
	others += int64(c.Header-mdsShape) + 1
	for i, size := range sizes {
		size -= others
		width := int64(1)
		if size >= 2*axes+1<<8<<shift {
			width = 2
		}
		if size >= 4*axes+1<<16<<shift {
			width = 4
		}
		size -= width * axes
		if lengths[i] = size >> shift; lengths[i] < 1 || lengths[i]>>(8*width&63) != 0 || lengths[i]<<shift != size {
			return i
		}
	}
	return len(sizes)
}
