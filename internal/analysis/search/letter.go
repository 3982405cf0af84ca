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
	frequent bool
	// counts has the matches in each token of the block, and totals those before each.
	counts []uint8
	totals []int32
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
	m.counts, m.totals = tensor.Resize(m.counts, len(ids)), tensor.Resize(m.totals, len(ids)+1)
	lookUpTraits(m.counts, ids, m.matchesIn)
	if len(ids) == 0 || !haveSlots(ids) || bytes.IndexByte(m.counts, uncountable) >= 0 {
		return false
	}
	followers := (*[traitSlots]int64)(c.followers.dense)
	c.followers.unlisted = true
	addUp(m.totals, followers, m.counts, ids)
	for sample, start := range b.Starts {
		end, next := b.Ends[sample], int32(len(ids)-1)
		if sample+1 < b.Len() {
			next = min(next, b.Starts[sample+1])
		}
		// Nothing follows a sample's last token, and what lies between samples has no matches.
		for at := max(end-1, start); at < next; at++ {
			followers[ids[at+1]] -= int64(m.counts[at])
		}
		c.add(b, sample, int64(m.totals[end]-m.totals[start]))
	}
	return true
}

// addUp fills in the totals, and adds each token's matches to the count of the token after it.
func addUp(totals []int32, followers *[traitSlots]int64, counts []uint8, ids []int32) {
	var total, last int32
	counts, after := counts[:len(ids)], totals[1:][:len(ids)]
	totals[0] = 0
	for i, id := range ids {
		followers[id&(traitSlots-1)] += int64(last)
		last = int32(counts[i])
		total += last
		after[i] = total
	}
}
