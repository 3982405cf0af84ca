package counts

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"laltweb/internal/analysis"
)

// An Order is a way to list tokens. Equal counts are listed by id.
type Order string

// The orders, by their names in the API.
const (
	CommonestFirst Order = "-count"
	RarestFirst    Order = "count"
	ByID           Order = "id"
)

func (c *Counts) order(order Order) func(a, b analysis.TokenCount) int {
	return func(a, b analysis.TokenCount) int {
		switch {
		case order == CommonestFirst && a.Count != b.Count:
			return cmp.Compare(b.Count, a.Count)
		case order == RarestFirst && a.Count != b.Count:
			return cmp.Compare(a.Count, b.Count)
		case c.Unsigned:
			return cmp.Compare(uint64(a.ID), uint64(b.ID))
		}
		return cmp.Compare(a.ID, b.ID)
	}
}

// A List is computed as it is read, so that no vocabulary's size, which a
// file may claim, is ever allocated.
type List struct {
	Len int64
	At  func(i int64) analysis.TokenCount
}

func listOf(tokens []analysis.TokenCount) List {
	return List{int64(len(tokens)), func(i int64) analysis.TokenCount { return tokens[i] }}
}

func (l List) then(rest List) List {
	return List{l.Len + rest.Len, func(i int64) analysis.TokenCount {
		if i < l.Len {
			return l.At(i)
		}
		return rest.At(i - l.Len)
	}}
}

// List returns the ids that occur and the vocabulary's others. If ids is not
// nil, it returns just those instead. If part is not empty, it keeps the tokens
// whose piece contains it.
func (c *Counts) List(order Order, ids []int64, part string) List {
	if ids != nil || part != "" {
		return listOf(c.filter(order, ids, part))
	}
	unused := List{c.vocabSize - int64(len(c.inside)), func(i int64) analysis.TokenCount {
		usedBelow := sort.Search(len(c.inside), func(k int) bool { return c.inside[k].ID-int64(k) > i })
		return analysis.TokenCount{ID: i + int64(usedBelow)}
	}}
	switch order {
	case CommonestFirst:
		return listOf(c.commonest()).then(unused)
	case RarestFirst:
		return unused.then(listOf(c.rarest()))
	default:
		vocabulary := List{c.vocabSize, func(id int64) analysis.TokenCount { return analysis.TokenCount{ID: id, Count: c.Of(id)} }}
		return listOf(c.below).then(vocabulary).then(listOf(c.above))
	}
}

func (c *Counts) filter(order Order, ids []int64, part string) (tokens []analysis.TokenCount) {
	if ids == nil && c.Vocabulary != nil {
		for id := range int64(c.Vocabulary.Size()) {
			if id < c.vocabSize || c.Of(id) > 0 {
				ids = append(ids, id)
			}
		}
	}
	for _, id := range ids {
		if piece, _ := c.Piece(id); strings.Contains(piece, part) {
			tokens = append(tokens, analysis.TokenCount{ID: id, Count: c.Of(id)})
		}
	}
	slices.SortFunc(tokens, c.order(order))
	return slices.Compact(tokens)
}
