package search

import "laltweb/internal/dataset"

// frequentSpacing is the most tokens for each match at which stepping every
// token costs less than picking candidates.
const frequentSpacing = 6

// A textMatcher is a literalMatcher that changes its method where matches are
// frequent, as those of one letter are.
type textMatcher struct {
	*textPattern
	literalMatcher
	// frequent says that matches were frequent in the last block.
	frequent bool
}

func (m *textMatcher) count(b *dataset.Block, c *counter) {
	before := c.matches
	if m.frequent && !isFragment(b) && m.firstRows == nil {
		for sample := range b.Len() {
			c.add(b, sample, m.countEveryToken(b, sample, c.followers))
		}
	} else {
		m.literalMatcher.count(b, c)
	}
	m.frequent = frequentSpacing*(c.matches-before) > int64(len(b.IDs))
}

// countEveryToken returns a sample's matches and counts their followers, with no branch to mispredict.
func (p *textPattern) countEveryToken(b *dataset.Block, sample int, next *followers) (matches int64) {
	next.unlisted = true
	table, rows := p.table, p.rows[:len(p.rows)-1]
	dense := next.dense[:len(rows)]
	var last step
	for i, id := range b.Sample(sample) {
		if uint(id) < uint(len(rows)) {
			dense[id] += int64(last.matches)
			last = table[rows[id]+uint32(last.next)]
		} else {
			if last.matches > 0 {
				next.add(b.Exact(int(b.Starts[sample])+i), int64(last.matches))
			}
			last = table[rowOf(p.rows, id)+uint32(last.next)]
		}
		matches += int64(last.matches)
	}
	return matches
}
