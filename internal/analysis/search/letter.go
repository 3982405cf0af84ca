package search

import (
	"bytes"
	"math"

	"laltweb/internal/dataset"
	"laltweb/internal/tensor"
)

const (
	// frequentSpacing is the most tokens for each match at which counting every
	// token costs less than picking candidates.
	frequentSpacing = 12
	// uncountable marks a token whose matches depend on the token before it, or are too many for a byte.
	uncountable = math.MaxUint8
)

// A letterMatcher is the matcher of one character. Where that is frequent, it
// looks up each token's number of matches, with no branch to mispredict.
type letterMatcher struct {
	literalMatcher
	pattern *textPattern
	// matchesIn is nil until it is first needed.
	matchesIn *[traitSlots]uint8
	// frequent says that matches were frequent in the last block.
	frequent    bool
	counts      matchCounts
	inLastToken []uint8
}

// countMatches returns the number of matches in each token.
func (p *textPattern) countMatches() *[traitSlots]uint8 {
	matchesIn := new([traitSlots]uint8)
	for id := range matchesIn {
		if matchesIn[id] = uncountable; p.traits[id]&continuesMatch == 0 {
			matchesIn[id] = uint8(min(p.table[rowOf(p.rows, int32(id))].matches, uncountable))
		}
	}
	return matchesIn
}

func (m *letterMatcher) count(b *dataset.Block, c *counter) {
	before := c.matches
	if !m.frequent || isFragment(b) || !m.countEveryToken(b, c) {
		m.literalMatcher.count(b, c)
	}
	m.frequent = frequentSpacing*(c.matches-before) > int64(len(b.IDs))
}

// countEveryToken counts nothing, and returns false, if the block has a token that it cannot count.
func (m *letterMatcher) countEveryToken(b *dataset.Block, c *counter) bool {
	ids := b.IDs
	if m.matchesIn == nil {
		m.matchesIn = m.pattern.countMatches()
	}
	counts := m.counts.resize(len(ids))
	lookUpTraits(counts, ids, m.matchesIn)
	if len(ids) == 0 || !haveSlots(ids) || bytes.IndexByte(counts, uncountable) >= 0 {
		return false
	}
	m.takeLastTokens(b, counts)
	c.followers.unlisted = true
	uncounted := m.counts.creditFollowers((*[traitSlots]int64)(c.followers.dense), ids)

	// It is enough to know which samples have matches, and how many the block has. So each is given one.
	for sample, start := range b.Starts {
		last := int64(m.inLastToken[sample])
		if m.counts.hasAny(start, b.Ends[sample]) || last > 0 {
			c.add(b, sample, 1)
			uncounted += last - 1
		}
	}
	c.addToLastStretch(uncounted)
	return true
}

// takeLastTokens moves the count of each sample's last token, which nothing follows, to
// inLastToken. It clears the counts of what lies between samples.
func (m *letterMatcher) takeLastTokens(b *dataset.Block, counts []uint8) {
	m.inLastToken = tensor.Zeros(m.inLastToken, b.Len())
	inLastToken, ends, at := m.inLastToken, b.Ends[:b.Len()], int32(0)
	for sample, start := range b.Starts {
		for ; at < start; at++ {
			counts[at] = 0
		}
		if at = ends[sample]; at > start {
			inLastToken[sample], counts[at-1] = counts[at-1], 0
		}
	}
}
