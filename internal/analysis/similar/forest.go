package similar

import "math"

// A forest is a union-find structure with a node for each document. The root of
// a group is its first document. A node is one of:
//
//	0                            a document in no group
//	isChild | parent             any later document of a group
//	shortfall<<countBits | count a root, with how many children it has in all
//
// The shortfall is how far below 1 the group's weakest link is, in steps of 1/precision.
type forest []uint64

const (
	isChild   = 1 << 63
	countBits = 48
	precision = 10_000
)

func (f forest) root(document int64) int64 {
	for f[document]&isChild != 0 {
		parent := int64(f[document] &^ isChild)
		if f[parent]&isChild != 0 {
			f[document] = f[parent] // Halving the path keeps it short.
		}
		document = int64(f[document] &^ isChild)
	}
	return document
}

// link joins the groups of two documents, unless they are one already.
func (f forest) link(a, b int64, similarity float64) {
	a, b = f.root(a), f.root(b)
	if a == b {
		return
	}
	first, second := min(a, b), max(a, b)
	shortfall := uint64(math.Round((1 - similarity) * precision))
	if similarity < 1 {
		shortfall = max(shortfall, 1)
	}
	shortfall = max(shortfall, f[a]>>countBits, f[b]>>countBits)
	f[first], f[second] = shortfall<<countBits|uint64(f.size(a)+f.size(b)-1), isChild|uint64(first)
}

// size returns the number of documents in a root's group.
func (f forest) size(root int64) int64 { return 1 + int64(f[root]&(1<<countBits-1)) }

// weakestLink returns the least similarity of the pairs that joined a root's group.
func (f forest) weakestLink(root int64) float64 {
	return float64(precision-f[root]>>countBits) / precision
}
