// Package counts says how often each token occurs. A [Counter] counts the blocks
// of a scan, a [Tally] merges and caches its counts, and [Counts] answers questions.
package counts

import (
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/dustin/go-humanize"

	"laltweb/internal/analysis"
	"laltweb/internal/dataset"
)

// Counts is how often each id occurs in a dataset. It does not change, and its
// size goes with the ids that occur, not with the vocabulary.
type Counts struct {
	analysis.Naming
	// Used are the ids that occur, smallest first.
	Used []analysis.TokenCount
	// Entropy is that of the frequencies, in bits.
	Entropy float64
	// Tokens is the sum of the counts, and Trained those of them that no label masks.
	Tokens, Trained int64

	overflowed bool
	vocabSize  int64
	// Used is these three: the ids below the vocabulary, in it and above it.
	below, inside, above []analysis.TokenCount
	commonest, rarest    func() []analysis.TokenCount
}

// New returns the counts of a dataset, given a tally of all its tokens.
func New(d *dataset.Dataset, tally *Tally, trained int64) *Counts {
	c := &Counts{Naming: analysis.NamingOf(d), Tokens: d.Tokens(), Trained: trained, overflowed: tally.open().Overflowed, vocabSize: d.VocabSize}
	for id, count := range tally.counts.All() {
		c.Used = append(c.Used, analysis.TokenCount{ID: id, Count: count})
		share := float64(count) / float64(c.Tokens)
		c.Entropy -= float64(share * math.Log2(share)) // The conversion forbids fusing, which differs by processor.
	}
	slices.SortFunc(c.Used, c.order(ByID))
	lo, _ := c.search(0)
	hi, _ := c.search(c.vocabSize)
	c.below, c.inside, c.above = c.Used[:lo], c.Used[lo:hi], c.Used[hi:]
	sorted := func(order Order) func() []analysis.TokenCount {
		return sync.OnceValue(func() []analysis.TokenCount { return slices.SortedFunc(slices.Values(c.Used), c.order(order)) })
	}
	c.commonest, c.rarest = sorted(CommonestFirst), sorted(RarestFirst)
	return c
}

// Size returns the bytes of memory that the counts hold once they are sorted in each order.
func (c *Counts) Size() int64 { return 3 * 16 * int64(cap(c.Used)) }

// Err is set when the data holds too many ids to tell apart. Only the dense ones are then counted.
func (c *Counts) Err() error {
	if !c.overflowed {
		return nil
	}
	return analysis.Unanswerable(fmt.Sprintf("over %s distinct ids are negative or above %s, which is too many to count: "+
		"the bytes are probably not tokens, or not of this width (see --dtype)", humanize.Comma(maxWildIDs), humanize.Comma(DenseIDs-1)))
}

// Knows reports whether an id was counted, as all are unless there is an [Counts.Err].
func (c *Counts) Knows(id int64) bool { return IsDense(id) || !c.overflowed }

// Of returns an id's count.
func (c *Counts) Of(id int64) int64 {
	if i, found := c.search(id); found {
		return c.Used[i].Count
	}
	return 0
}

func (c *Counts) search(id int64) (int, bool) {
	return slices.BinarySearchFunc(c.Used, analysis.TokenCount{ID: id}, c.order(ByID))
}
