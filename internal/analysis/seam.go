package analysis

import "laltweb/internal/dataset"

// seamReach is the most tokens that a run or a spelling can have on one side of a cut.
const seamReach = runCopies*maxSpan - 1

// A seam is the tokens on both sides of the cut between two fragments of a
// sample. Looking there too spares each pattern a state of its own to carry.
type seam struct {
	ids, attention []int32
	exact          []int64
}

func (s *seam) append(b *dataset.Block, from, to int) {
	s.ids = append(s.ids, b.IDs[from:to]...)
	if b.Attention != nil {
		s.attention = append(s.attention, b.Attention[from:to]...)
	}
	for place := from; place < to; place++ {
		s.exact = append(s.exact, b.Exact(place))
	}
}

func (s *seam) keepLast(n int) {
	s.ids, s.attention, s.exact = keepLast(s.ids, n), keepLast(s.attention, n), keepLast(s.exact, n)
}

func keepLast[T any](list []T, n int) []T { return append(list[:0], list[max(len(list)-n, 0):]...) }

// crossSeam finds the patterns that begin in an earlier fragment and end in this one.
func (e *examiner) crossSeam(b *dataset.Block) {
	s, head := &e.seam, 0
	if b.Offset == 0 {
		s.keepLast(0)
	} else {
		tail := len(s.ids)
		head = min(len(b.IDs), seamReach)
		s.append(b, 0, head)
		joined := &dataset.Block{
			First: b.First, Offset: b.Offset - int64(tail),
			IDs: s.ids, Starts: []int32{0}, Ends: []int32{int32(len(s.ids))},
		}
		if b.Attention != nil {
			joined.Attention = s.attention
		}
		e.findRuns(joined, func(place int) int64 { return s.exact[place] })
		for place := range tail {
			e.findSpellings(joined, 0, place)
		}
	}
	if b.Rest > 0 {
		s.append(b, max(head, len(b.IDs)-seamReach), len(b.IDs))
		s.keepLast(seamReach)
	}
}
