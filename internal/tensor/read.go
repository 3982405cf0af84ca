package tensor

import (
	"context"
	"iter"
	"slices"
)

// A Preview is the start of a selection.
type Preview struct {
	Values
	// BytesRead counts the stored bytes of the chunks that hold the values, each
	// once. For a tensor that is not in chunks, it counts the values' own.
	BytesRead int64
}

// Preview returns the first limit elements in row-major order. It touches only the chunks that hold them.
func (s *Selection) Preview(ctx context.Context, limit int64) (Preview, error) {
	count := min(limit, s.Count())
	boxes := slices.Collect(s.slabs(count, count))
	c, err := s.checkChunks(boxes...)
	if err != nil {
		return Preview{}, err
	}
	g, data := s.grainFor(c), make([]byte, count*int64(s.DType().Size()))
	return Preview{Values{s.DType(), data}, c.stored}, s.unlessChanged(s.read(ctx, data, 0, boxes, g, make([]loader, g.slots)))
}

// Stream hands all the elements to emit in row-major order, a bounded number at
// a time. The values are valid during the call.
func (s *Selection) Stream(ctx context.Context, emit func(Values) error) error {
	c, err := s.checkChunks(s.whole())
	if err != nil {
		return err
	}
	g, size := s.grainFor(c), int64(s.DType().Size())
	loaders := make([]loader, g.slots)
	var buffer []byte
	var first int64
	for slab := range s.slabs(s.Count(), max(g.slab/size, 1)) {
		buffer = Resize(buffer, int(slab.count()*size))
		if err := s.unlessChanged(s.read(ctx, buffer, first, []box{slab}, g, loaders)); err != nil {
			return err
		}
		if err := emit(Values{s.DType(), buffer}); err != nil {
			return err
		}
		first += slab.count()
	}
	return nil
}

// slabs covers the first count elements, in order, with boxes of at most limit.
func (s *Selection) slabs(count, limit int64) iter.Seq[box] {
	return func(yield func(box) bool) {
		for first := int64(0); first < count; {
			// From the last axis back, take all that fits. Once an axis is not
			// taken whole, those before it can give one index only.
			ranges := make([]interval, len(s.shape))
			index, room := first, min(limit, count-first)
			for axis, length := range slices.Backward(s.shape) {
				lo := index % length
				n := min(room, length-lo)
				ranges[axis], index = interval{lo, lo + n}, index/length
				room /= n
				if n < length {
					room = 1
				}
			}
			slab := s.boxOf(ranges)
			if !yield(slab) {
				return
			}
			first += slab.count()
		}
	}
}

// boxOf turns ranges on the selection's axes into ranges on its spans.
func (s *Selection) boxOf(ranges []interval) box {
	b := s.whole()
	for i, sp := range s.spans {
		if sp.axis == noAxis {
			continue
		}
		b[i] = ranges[sp.axis]
		if sp.backward {
			b[i] = interval{sp.count - b[i].hi, sp.count - b[i].lo}
		}
	}
	return b
}

// read fills dst with boxes, which together are the elements from first on.
func (s *Selection) read(ctx context.Context, dst []byte, first int64, boxes []box, g grain, loaders []loader) error {
	order, none := s.rowMajor(allAxes), s.rowMajor(noAxes)
	order.origin -= first
	size := s.DType().Size()
	err := inOrder(ctx, g, loaders, s.jobs(boxes, g, none), func(l *loader, p part) error {
		r := s.region(p, order, none)
		r.lengthenRuns()
		return l.load(s, p, r, g, func(piece region, src []byte) { copyRegion(dst, src, size, piece) })
	}, nil)
	if s.tensor.BigEndian {
		swapBytes(dst, size)
	}
	return err
}
