package analysis

import (
	"fmt"
	"math"
	"slices"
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
