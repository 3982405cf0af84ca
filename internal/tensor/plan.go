package tensor

import (
	"errors"
	"fmt"
	"iter"
	"slices"
)

// A read plan is made in three steps. A box of the selection is cut where
// chunks end, into parts. A part of a raw chunk is cut further, into jobs of a
// size that suits one worker. A job becomes a region of its chunk.

// A box is a part of a selection: on each span, a range of its elements.
type box []interval

type interval struct{ lo, hi int64 }

func (b box) count() int64 {
	count := int64(1)
	for _, r := range b {
		count *= r.hi - r.lo
	}
	return count
}

// cut splits a box into a grid and yields the cells in row-major order. reach
// returns the extent of the cell that starts at lo on span i.
func (b box) cut(reach func(i int, lo int64) int64) iter.Seq[box] {
	return func(yield func(box) bool) {
		cell := make(box, len(b))
		var walk func(i int) bool
		walk = func(i int) bool {
			if i == len(b) {
				return yield(slices.Clone(cell))
			}
			for lo := b[i].lo; lo < b[i].hi; lo = cell[i].hi {
				cell[i] = interval{lo, lo + min(reach(i, lo), b[i].hi-lo)}
				if !walk(i + 1) {
					return false
				}
			}
			return true
		}
		if b.count() > 0 {
			walk(0)
		}
	}
}

func (s *Selection) whole() box {
	all := make(box, len(s.spans))
	for i, sp := range s.spans {
		all[i] = interval{0, sp.count}
	}
	return all
}

// A part is a box that lies in one chunk.
type part struct {
	box box
	// number, position and shape place the chunk in the grid.
	number          int64
	position, shape []int64
	chunk           Chunk
	missing         bool
}

// parts visits only the chunks that hold an element of b, however long the steps.
func (s *Selection) parts(b box) iter.Seq[part] {
	toChunkEnd := func(i int, lo int64) int64 {
		sp := s.spans[i]
		return (sp.chunk-1-(sp.start+lo*sp.step)%sp.chunk)/sp.step + 1
	}
	return func(yield func(part) bool) {
		for cell := range b.cut(toChunkEnd) {
			p := part{box: cell, chunk: s.tensor.Data, position: make([]int64, len(b)), shape: make([]int64, len(b))}
			for i, sp := range s.spans {
				p.position[i] = (sp.start + cell[i].lo*sp.step) / sp.chunk
				p.shape[i] = min(sp.chunk, sp.length-p.position[i]*sp.chunk)
				p.number = p.number*((sp.length-1)/sp.chunk+1) + p.position[i]
			}
			if s.tensor.ChunkShape != nil {
				chunk, found := s.tensor.Chunks[p.number]
				p.chunk, p.missing = chunk, !found
			}
			if !yield(p) {
				return
			}
		}
	}
}

// size returns the bytes in the part's chunk once decoded.
func (s *Selection) size(p part) int64 { return product(p.shape) * int64(s.DType().Size()) }

// Verify returns an error unless every chunk that the selection needs is in the
// file, at the size that its shape implies. It reads nothing.
func (s *Selection) Verify() error {
	_, err := s.checkChunks(s.whole())
	return err
}

// A cost is what reading some boxes takes.
type cost struct {
	// stored counts the bytes of the chunks touched, or without chunks those of the elements.
	stored int64
	// decoded is the size of the largest chunk that must be decoded.
	decoded int64
}

// checkChunks checks the chunks that hold boxes, and returns the cost of reading them.
func (s *Selection) checkChunks(boxes ...box) (cost, error) {
	var c cost
	counted := map[int64]bool{}
	for _, b := range boxes {
		for p := range s.parts(b) {
			if p.missing {
				return c, s.failure(p, errors.New("it is missing from the index"))
			}
			if err := s.tensor.checkChunk(p.chunk, p.shape, s.size(p)); err != nil {
				return c, s.failure(p, err)
			}
			if p.chunk.Decode != nil {
				c.decoded = max(c.decoded, s.size(p))
			}
			if s.tensor.ChunkShape == nil && p.chunk.Decode == nil {
				c.stored += p.box.count() * int64(s.DType().Size())
			} else if !counted[p.number] {
				counted[p.number] = true
				c.stored += p.chunk.Length
			}
		}
	}
	return c, nil
}

// failure says where an error arose, if there is one.
func (s *Selection) failure(p part, err error) error {
	if err != nil && s.tensor.ChunkShape != nil {
		err = fmt.Errorf("chunk %v: %w", p.position, err)
	}
	return s.tensor.withName(err)
}

// jobs cuts boxes into parts, and those of raw chunks further, as grain allows.
// Spans on which cells is not 0 count towards the grain's limit of cells.
func (s *Selection) jobs(boxes []box, g grain, cells mapping) iter.Seq[part] {
	return func(yield func(part) bool) {
		for _, b := range boxes {
			for p := range s.parts(b) {
				extents := make([]int64, len(b))
				elementsLeft, cellsLeft := g.elements, g.cells
				for i, r := range slices.Backward(p.box) {
					extents[i] = r.hi - r.lo
					if p.chunk.Decode != nil {
						continue // A chunk is decoded once.
					}
					extents[i] = min(extents[i], elementsLeft)
					if cells.strides[i] != 0 {
						extents[i] = min(extents[i], cellsLeft)
						cellsLeft /= extents[i]
					}
					elementsLeft /= extents[i]
				}
				for p.box = range p.box.cut(func(i int, _ int64) int64 { return extents[i] }) {
					if !yield(p) {
						return
					}
				}
			}
		}
	}
}

// A mapping numbers the selected elements: origin, plus a stride for each step along a span.
type mapping struct {
	origin  int64
	strides []int64
}

// rowMajor numbers elements in row-major order over the selection's axes that counts accepts.
func (s *Selection) rowMajor(counts func(axis int) bool) mapping {
	weights, weight := make([]int64, len(s.shape)), int64(1)
	for axis, length := range slices.Backward(s.shape) {
		if counts(axis) {
			weights[axis], weight = weight, weight*length
		}
	}
	m := mapping{strides: make([]int64, len(s.spans))}
	for i, sp := range s.spans {
		if sp.axis == noAxis {
			continue
		}
		m.strides[i] = weights[sp.axis]
		if sp.backward {
			m.origin += (sp.count - 1) * m.strides[i]
			m.strides[i] = -m.strides[i]
		}
	}
	return m
}

func allAxes(int) bool { return true }
func noAxes(int) bool  { return false }

// region returns where a part's elements are in its chunk and where they go.
func (s *Selection) region(p part, dst, pos mapping) region {
	r := region{origin: place{dst: dst.origin, pos: pos.origin}, dims: make([]dim, len(s.spans))}
	stride := int64(1)
	for i, sp := range slices.Backward(s.spans) {
		lo := p.box[i].lo
		r.origin = r.origin.plus(lo, place{dst: dst.strides[i], pos: pos.strides[i]})
		r.origin.src += (sp.start + lo*sp.step) % sp.chunk * stride
		r.dims[i] = dim{p.box[i].hi - lo, place{sp.step * stride, dst.strides[i], pos.strides[i]}}
		stride *= p.shape[i]
	}
	return r.simplified()
}
