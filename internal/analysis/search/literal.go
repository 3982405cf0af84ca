package search

import (
	"math/bits"
	"slices"

	"laltweb/internal/dataset"
)

// A literal is a pattern whose matches are all alike: text, or a run of ids. A
// scan notes only where they end, and their starts are found when they are shown.
type literal interface {
	// reach is how many tokens a match usually spans at most.
	reach() int
	// start returns the first token of a match that ends in the last of ids, or -1
	// if it starts before ids do. The match comes before later others that end in the
	// same token, and firstOrdinary is the place of the sample's first ordinary token.
	start(ids []int64, firstOrdinary, later int) int
}

// An ending is a token, by its place in a block, in which count matches end.
type ending struct{ at, count int32 }

// An endingFinder runs a literal over blocks, in order, for one goroutine.
type endingFinder interface {
	// candidates appends, in order, every place in the block where a match may
	// end. It is the only step that looks at every token, so it ignores the
	// samples' boundaries.
	candidates(dst []int32, b *dataset.Block) []int32
	// confirm appends the real endings among the candidates that lie in one
	// sample. It gets every fragment of a long sample, and carries matches across.
	confirm(dst []ending, b *dataset.Block, sample int, candidates []int32) []ending
}

// A literalMatcher makes a matcher of an endingFinder.
type literalMatcher struct {
	finder     endingFinder
	candidates []int32
	endings    []ending
}

func (m *literalMatcher) count(b *dataset.Block, c *counter) { m.find(b, c.addEndings) }
func (m *literalMatcher) list(b *dataset.Block, l *lister)   { m.find(b, l.addEndings) }

// find calls visit with each sample that has endings, and with each fragment.
func (m *literalMatcher) find(b *dataset.Block, visit func(b *dataset.Block, sample int, endings []ending)) {
	m.candidates = m.finder.candidates(m.candidates[:0], b)
	rest, fragment := m.candidates, isFragment(b)
	for sample, end := range b.Ends {
		if !fragment {
			if len(rest) == 0 {
				break
			}
			if rest[0] >= end {
				continue
			}
		}
		rest = rest[countBelow(rest, b.Starts[sample]):]
		n := countBelow(rest, end)
		m.endings = m.finder.confirm(m.endings[:0], b, sample, rest[:n])
		if rest = rest[n:]; fragment || len(m.endings) > 0 {
			visit(b, sample, m.endings)
		}
	}
}

func isFragment(b *dataset.Block) bool { return b.Offset > 0 || b.Rest > 0 }

// countBelow returns how many of the ascending places come before limit.
func countBelow(places []int32, limit int32) (n int) {
	const stride = 16
	for n+stride <= len(places) && places[n+stride-1] < limit {
		n += stride
	}
	for n < len(places) && places[n] < limit {
		n++
	}
	return n
}

// appendMarked appends first+i for each bit i that is set in marks.
func appendMarked(dst []int32, marks []uint64, first int32) []int32 {
	n := len(dst)
	dst = slices.Grow(dst, 64*len(marks))[:n+64*len(marks)]
	for w := 0; w < len(marks); w++ {
		if w%4 == 0 && w+4 <= len(marks) && marks[w]|marks[w+1]|marks[w+2]|marks[w+3] == 0 {
			w += 3
			continue
		}
		word, base := marks[w], first+int32(64*w)
		// Writing a few too many places costs less than mispredicting how many there are.
		out, count := (*[64]int32)(dst[n:]), bits.OnesCount64(word)
		out[0], word = base+int32(bits.TrailingZeros64(word)), word&(word-1)
		out[1], word = base+int32(bits.TrailingZeros64(word)), word&(word-1)
		for i := 2; word != 0; i += 2 {
			out[i], word = base+int32(bits.TrailingZeros64(word)), word&(word-1)
			out[i+1], word = base+int32(bits.TrailingZeros64(word)), word&(word-1)
		}
		n += count
	}
	return dst[:n]
}
