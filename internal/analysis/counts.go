package analysis

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"sort"
	"strings"
	"sync"

	"laltweb/internal/dataset"
)

// An Unanswerable error says why the data allows no exact answer.
type Unanswerable string

func (why Unanswerable) Error() string { return string(why) }

// A TokenCount is how often an id occurs.
type TokenCount struct{ ID, Count int64 }

// Counts is how often each id occurs in a dataset. It does not change.
type Counts struct {
	Naming
	// Used are the ids that occur, smallest first.
	Used []TokenCount
	// Entropy is that of the frequencies, in bits.
	Entropy float64
	// Tokens is the sum of the counts, and Trained those of them that the loss counts.
	Tokens, Trained int64

	tally     tally
	vocabSize int64
	// Used is these three: the ids below the vocabulary, in it and above it.
	below, inside, above []TokenCount
	commonest, rarest    func() []TokenCount
}

func newCounts(d *dataset.Dataset, t tally, untrained int64) *Counts {
	c := &Counts{Naming: NamingOf(d), Tokens: d.Tokens(), Trained: d.Tokens() - untrained, tally: t, vocabSize: d.VocabSize}
	for id, count := range t.all() {
		c.Used = append(c.Used, TokenCount{id, count})
		share := float64(count) / float64(c.Tokens)
		c.Entropy -= float64(share * math.Log2(share)) // The conversion forbids fusing, which differs by processor.
	}
	slices.SortFunc(c.Used, c.order(ByID))
	lo, _ := slices.BinarySearchFunc(c.Used, TokenCount{ID: 0}, c.order(ByID))
	hi, _ := slices.BinarySearchFunc(c.Used, TokenCount{ID: c.vocabSize}, c.order(ByID))
	c.below, c.inside, c.above = c.Used[:lo], c.Used[lo:hi], c.Used[hi:]
	sorted := func(order Order) func() []TokenCount {
		return sync.OnceValue(func() []TokenCount { return slices.SortedFunc(slices.Values(c.Used), c.order(order)) })
	}
	c.commonest, c.rarest = sorted(CommonestFirst), sorted(RarestFirst)
	return c
}

// Err is set when the data holds too many ids to tell apart. Only those below 2^20 are then counted.
func (c *Counts) Err() error {
	if !c.tally.overflowed {
		return nil
	}
	return Unanswerable(fmt.Sprintf("over %s distinct ids are negative or above %s, which is too many to count: "+
		"the bytes are probably not tokens, or not of this width (see --dtype)", number(maxWildIDs), number(denseIDs-1)))
}

// Knows reports whether an id was counted, as all are unless there is an [Counts.Err].
func (c *Counts) Knows(id int64) bool { return isDense(id) || !c.tally.overflowed }

// Of returns an id's count.
func (c *Counts) Of(id int64) int64 { return c.tally.of(id) }

// An Order is a way to list tokens. Equal counts are listed by id.
type Order string

// The orders, by their names in the API.
const (
	CommonestFirst Order = "-count"
	RarestFirst    Order = "count"
	ByID           Order = "id"
)

func (c *Counts) order(order Order) func(a, b TokenCount) int {
	return func(a, b TokenCount) int {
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

// A TokenList is computed as it is read, so that no vocabulary's size, which a
// file may claim, is ever allocated.
type TokenList struct {
	Len int64
	At  func(i int64) TokenCount
}

func listOf(tokens []TokenCount) TokenList {
	return TokenList{int64(len(tokens)), func(i int64) TokenCount { return tokens[i] }}
}

func (l TokenList) then(rest TokenList) TokenList {
	return TokenList{l.Len + rest.Len, func(i int64) TokenCount {
		if i < l.Len {
			return l.At(i)
		}
		return rest.At(i - l.Len)
	}}
}

// List returns the ids that occur and the vocabulary's others. If ids is not
// nil, it returns just those instead. If part is not empty, it keeps the tokens
// whose piece contains it.
func (c *Counts) List(order Order, ids []int64, part string) TokenList {
	if ids != nil || part != "" {
		return listOf(c.filter(order, ids, part))
	}
	unused := TokenList{c.vocabSize - int64(len(c.inside)), func(i int64) TokenCount {
		usedBelow := sort.Search(len(c.inside), func(k int) bool { return c.inside[k].ID-int64(k) > i })
		return TokenCount{ID: i + int64(usedBelow)}
	}}
	switch order {
	case CommonestFirst:
		return listOf(c.commonest()).then(unused)
	case RarestFirst:
		return unused.then(listOf(c.rarest()))
	default:
		vocabulary := TokenList{c.vocabSize, func(id int64) TokenCount { return TokenCount{id, c.Of(id)} }}
		return listOf(c.below).then(vocabulary).then(listOf(c.above))
	}
}

func (c *Counts) filter(order Order, ids []int64, part string) (tokens []TokenCount) {
	if ids == nil && c.Vocabulary != nil {
		for id := range int64(c.Vocabulary.Size()) {
			if id < c.vocabSize || c.Of(id) > 0 {
				ids = append(ids, id)
			}
		}
	}
	for _, id := range ids {
		if piece, _ := c.Piece(id); strings.Contains(piece, part) {
			tokens = append(tokens, TokenCount{id, c.Of(id)})
		}
	}
	slices.SortFunc(tokens, c.order(order))
	return slices.Compact(tokens)
}
