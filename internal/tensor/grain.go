package tensor

import "laltweb/internal/pool"

// A grain says how finely work on a tensor is divided.
type grain struct {
	// elements and cells bound a job's input and, in a fold, its partial results.
	elements, cells int64
	// view bounds the bytes borrowed from the file at once.
	view int64
	// slab bounds the bytes of a stream that are put in order at once.
	slab int64
	// slots is the number of jobs under way.
	slots  int
	remote bool
}

const (
	// decodeBudget bounds the decoded chunks that one request holds, if it can hold one.
	decodeBudget = 512 << 20
	// wideSlab serves streams for which each slab means reading bytes again, or a round trip.
	wideSlab = 128 << 20
)

func (s *Selection) grainFor(c cost) grain {
	if s.grain != nil {
		return *s.grain
	}
	// Twice as many jobs as processors keep them busy while results wait for their turn.
	g := grain{elements: 1 << 22, cells: 1 << 14, view: 1 << 20, slab: 1 << 20, slots: 2 * pool.Workers()}
	if s.tensor.File.Remote() {
		g = grain{elements: 1 << 21, cells: 1 << 18, view: 8 << 20, slab: wideSlab, slots: 8, remote: true}
	}
	if c.decoded > 0 {
		g.slots = min(g.slots, int(max(decodeBudget/c.decoded, 1)))
	}
	if c.decoded > 0 || s.reordered() {
		g.slab = max(wideSlab, c.decoded)
	}
	return g
}

// reordered reports whether the selection's axes are in another order than the file's.
func (s *Selection) reordered() bool {
	last := noAxis
	for _, sp := range s.spans {
		if sp.count > 1 {
			if sp.axis < last {
				return true
			}
			last = sp.axis
		}
	}
	return false
}
