package search

import (
	"laltweb/internal/analysis/search/regex"
	"laltweb/internal/dataset"
	"laltweb/internal/vocab"
)

const (
	// maxUndecided bounds the matches that wait to have their followers counted. Only
	// an expression such as (?s)a.*z|b leaves many, and those past the bound have none counted.
	maxUndecided = 1 << 18

	regexMatcherBytes = regex.MaxBytes + tokenTableBytes + 16*maxUndecided
)

// A regexPattern is a regular expression. Each matcher builds its own automaton, as far as its text needs.
type regexPattern struct {
	program    *regex.Program
	vocabulary *vocab.Vocabulary
}

func newRegexPattern(v *vocab.Vocabulary, expression string, ignoreCase bool) (*regexPattern, error) {
	program, err := regex.Compile(expression, ignoreCase)
	return &regexPattern{program, v}, err
}

func (p *regexPattern) size() int64         { return p.program.Size() }
func (p *regexPattern) newMatcher() matcher { return &regexMatcher{regexWalker: newRegexWalker(p)} }

type regexMatcher struct {
	regexWalker
	// counted is how many of the sample's matches the counter has.
	counted int64
	// undecided are the matches that come after the first decided. Each may yet
	// be withdrawn, or lacks its follower. The first identified of them have theirs.
	undecided  []follower
	decided    int64
	identified int
	// listed is how many places the lister had when the sample began.
	listed int
}

// A follower is the token after a match.
type follower struct{ position, id int64 }

func (m *regexMatcher) count(b *dataset.Block, c *counter) {
	m.found = func(match regex.Match, end int64) {
		if len(m.undecided) == maxUndecided {
			m.countFollowers(c, min(m.machine.Final(), match.Number))
		}
		if i := int(match.Number - m.decided); i <= len(m.undecided) && i < maxUndecided {
			m.undecided, m.identified = append(m.undecided[:i], follower{position: end}), min(m.identified, i)
		}
	}
	m.startBlock(b, false)
	for sample := range b.Len() {
		if b.Offset == 0 {
			m.counted, m.undecided, m.decided, m.identified = 0, m.undecided[:0], 0, 0
		}
		m.walk(sample)
		if final := m.machine.Final(); final > m.counted || len(m.undecided) > 0 {
			m.countFollowers(c, final)
			c.add(b, sample, final-m.counted)
			m.counted = final
		}
		m.finishFragment()
	}
}

// countFollowers counts those of the sample's first final matches that have been read.
func (m *regexMatcher) countFollowers(c *counter, final int64) {
	for ; m.identified < len(m.undecided) && m.undecided[m.identified].position < m.end; m.identified++ {
		m.undecided[m.identified].id = m.idAt(m.undecided[m.identified].position)
	}
	n := min(int(final-m.decided), m.identified)
	for _, f := range m.undecided[:n] {
		c.followers.add(f.id, 1)
	}
	if m.identified -= n; n == len(m.undecided) {
		m.undecided, m.decided = m.undecided[:0], final
	} else {
		m.undecided, m.decided = m.undecided[n:], m.decided+int64(n)
	}
}

func (m *regexMatcher) list(b *dataset.Block, l *lister) {
	var index int64
	m.found = func(match regex.Match, end int64) {
		if i := match.Number - l.skip; i < 0 {
			l.places = l.places[:m.listed]
		} else if i < l.take {
			l.places = append(l.places[:m.listed+int(i)], place{sample: index, start: match.Start, end: end, firstOrdinary: m.first.position})
		}
	}
	m.startBlock(b, true)
	for sample := 0; sample < b.Len() && l.take > 0; sample++ {
		if index = l.base + b.First + int64(sample); b.Offset == 0 {
			m.listed = len(l.places)
		}
		m.walk(sample)
		if final := m.machine.Final(); b.Rest == 0 || final >= l.skip+l.take {
			l.skip, l.take = max(l.skip-final, 0), l.take-int64(len(l.places)-m.listed)
		}
		m.finishFragment()
	}
}
