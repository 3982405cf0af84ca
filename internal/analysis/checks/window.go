package checks

import (
	"laltweb/internal/analysis/counts"
	"laltweb/internal/dataset"
)

// seamReach is the most tokens that a pattern can have on one side of a cut. The longest is a repeated run.
const seamReach = runCopies*maxSpan - 1

// A window is tokens in which to look for short patterns: a block, or a seam.
// A pattern may show in two windows.
type window struct {
	*dataset.Block
	// exact returns the stored value of the id at a place.
	exact func(place int) int64
}

// position turns a place in the window into a position in its sample i.
func (w window) position(i, place int) int64 { return w.Offset + int64(place) - int64(w.Starts[i]) }

// masks reports whether the token at a place has a label that is ignored.
func (w window) masks(place int) bool {
	return w.Labels != nil && w.Labels[place] == dataset.IgnoredLabel
}

// A seam is the tokens on both sides of the cut between two fragments of a
// sample. Looking there too spares each pattern a state of its own to carry.
type seam struct {
	// tail is the end of the sample so far, and joined is an earlier tail with the start of the next fragment.
	tail, joined columns
}

// columns are a copy of some tokens of a block.
type columns struct {
	ids, labels, attention []int32
	exact                  []int64
}

func (c *columns) append(b *dataset.Block, from, to int) {
	c.ids = append(c.ids, b.IDs[from:to]...)
	if b.Labels != nil {
		c.labels = append(c.labels, b.Labels[from:to]...)
	}
	if b.Attention != nil {
		c.attention = append(c.attention, b.Attention[from:to]...)
	}
	for place := from; place < to; place++ {
		c.exact = append(c.exact, b.Exact(place))
	}
}

// setToLast copies the last n tokens of other, which may be c itself.
func (c *columns) setToLast(n int, other *columns) {
	c.ids, c.labels = setToLast(c.ids, n, other.ids), setToLast(c.labels, n, other.labels)
	c.attention, c.exact = setToLast(c.attention, n, other.attention), setToLast(c.exact, n, other.exact)
}

func setToLast[T any](dst []T, n int, src []T) []T {
	return append(dst[:0], src[max(len(src)-n, 0):]...)
}

// cross takes in a block. If that is a sample's later fragment, it returns the
// window around the cut, and how many of its tokens come before the cut.
func (s *seam) cross(b *dataset.Block) (w window, tail int) {
	if b.Offset == 0 {
		s.tail.setToLast(0, &s.tail)
	} else {
		tail = len(s.tail.ids)
		s.joined.setToLast(tail, &s.tail)
		s.joined.append(b, 0, min(len(b.IDs), seamReach))
		w.Block = &dataset.Block{
			First: b.First, Offset: b.Offset - int64(tail),
			IDs: s.joined.ids, Starts: []int32{0}, Ends: []int32{int32(len(s.joined.ids))},
		}
		if b.Labels != nil {
			w.Labels = s.joined.labels
		}
		if b.Attention != nil {
			w.Attention = s.joined.attention
		}
		w.exact = func(place int) int64 { return s.joined.exact[place] }
	}
	if b.Rest > 0 {
		s.tail.append(b, max(len(b.IDs)-seamReach, 0), len(b.IDs))
		s.tail.setToLast(seamReach, &s.tail)
	}
	return w, tail
}

// watchedBefore returns the places of the watched ids among the first n of the last window.
func (s *seam) watchedBefore(n int, counter *counts.Counter) (places []int32) {
	for place, id := range s.joined.exact[:n] {
		if counter.Watches(id) {
			places = append(places, int32(place))
		}
	}
	return places
}
