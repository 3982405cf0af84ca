package similar

import (
	"maps"
	"runtime"
	"slices"

	"laltweb/internal/dataset"
)

// Groups are a dataset's near-duplicates. They do not change. Nothing is kept
// for each group, so a question about them takes one pass over all documents.
type Groups struct {
	// Count is the number of groups, and Duplicates that of the documents which are not the first of theirs.
	Count, Duplicates int64

	// In forest, each child's parent is its root. It may be mapped, and is freed with the Groups.
	forest    forest
	heapBytes int64
	// bySize counts the groups of each size.
	bySize map[int64]int64
}

// A Group is documents that are linked by similar pairs.
type Group struct {
	Count int64
	// Similarity is the least among the pairs that joined the group.
	Similarity float64
	// Members are some of its documents, in order.
	Members []int64
}

func newGroups(nodes array) *Groups {
	g := &Groups{forest: nodes.words, heapBytes: nodes.heapBytes, bySize: map[int64]int64{}}
	for document, node := range g.forest {
		if node&isChild != 0 {
			g.forest[document] = isChild | uint64(g.forest.root(int64(document)))
			g.Duplicates++
		} else if node != 0 {
			g.bySize[g.forest.size(int64(document))]++
			g.Count++
		}
	}
	return g
}

// Size returns the bytes of memory that the groups hold.
func (g *Groups) Size() int64 { return g.heapBytes + 32*int64(len(g.bySize)) }

// Repeats returns the documents that are not the first of their group.
func (g *Groups) Repeats() *dataset.Selection {
	defer runtime.KeepAlive(g)
	repeats := dataset.NewSelection(int64(len(g.forest)))
	for document, node := range g.forest {
		if node&isChild != 0 {
			repeats.Add(int64(document))
		}
	}
	return repeats
}

// RepeatedPairs is [Groups.Repeats] for preference pairs, given the groups of their
// other side. A pair repeats an earlier one only if both its sides are in that one's groups.
func (g *Groups) RepeatedPairs(other *Groups) *dataset.Selection {
	defer runtime.KeepAlive(g)
	defer runtime.KeepAlive(other)
	repeats, seen := dataset.NewSelection(int64(len(g.forest))), map[pair]bool{}
	for document := range int64(len(g.forest)) {
		if g.forest[document] != 0 && other.forest[document] != 0 {
			groups := pair{g.forest.root(document), other.forest.root(document)}
			if seen[groups] {
				repeats.Add(document)
			}
			seen[groups] = true
		}
	}
	return repeats
}

// Page returns at most limit groups from offset on, each with its first listed
// members. The largest come first, and the earliest among equals.
func (g *Groups) Page(offset, limit int64, listed int) []Group {
	defer runtime.KeepAlive(g)
	page := make([]Group, max(min(limit, g.Count-offset), 0))
	// nextRank has the rank of the next group of each size that reaches into the page.
	nextRank, rank := map[int64]int64{}, int64(0)
	for _, size := range slices.Backward(slices.Sorted(maps.Keys(g.bySize))) {
		if rank < offset+limit && rank+g.bySize[size] > offset {
			nextRank[size] = rank
		}
		rank += g.bySize[size]
	}
	// filling has the groups of the page that still lack members, by their roots.
	filling, complete := map[int64]*Group{}, 0
	for document := int64(0); complete < len(page); document++ {
		node := g.forest[document]
		if root := int64(node &^ isChild); node&isChild != 0 && filling[root] != nil {
			group := filling[root]
			if group.Members = append(group.Members, document); len(group.Members) == int(min(group.Count, int64(listed))) {
				delete(filling, root)
				complete++
			}
		} else if node != 0 && node&isChild == 0 {
			size := g.forest.size(document)
			if rank, wanted := nextRank[size]; wanted {
				if nextRank[size]++; offset <= rank && rank < offset+limit {
					page[rank-offset] = Group{size, g.forest.weakestLink(document), []int64{document}}
					filling[document] = &page[rank-offset]
				}
			}
		}
	}
	return page
}

// Of returns the group that holds a document, with at most limit members from offset on.
// A document that is like no other is a group of one.
func (g *Groups) Of(document, offset, limit int64) Group {
	defer runtime.KeepAlive(g)
	root := g.forest.root(document)
	group := Group{g.forest.size(root), g.forest.weakestLink(root), []int64{}}
	for next, rank := root, int64(0); rank < min(offset+limit, group.Count) && offset < group.Count; next++ {
		if next == root || g.forest[next] == isChild|uint64(root) {
			if rank++; rank > offset {
				group.Members = append(group.Members, next)
			}
		}
	}
	return group
}
