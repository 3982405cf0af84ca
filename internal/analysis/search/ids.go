package search

import (
	"slices"

	"laltweb/internal/dataset"
	"laltweb/internal/tensor/kernel"
)

// An idPattern matches a run of ids.
type idPattern struct {
	ids []int64
	// surrogates are the ids as blocks hold them. If wide, some id differs from its surrogate.
	surrogates []int32
	wide       bool
}

func newIDPattern(ids []int64) *idPattern {
	p := &idPattern{ids: slices.Clone(ids)}
	for _, id := range ids {
		surrogate := dataset.Surrogate32(id)
		p.surrogates, p.wide = append(p.surrogates, surrogate), p.wide || int64(surrogate) != id
	}
	return p
}

func (p *idPattern) newMatcher() matcher             { return &literalMatcher{finder: &idFinder{idPattern: p}} }
func (p *idPattern) reach() int                      { return len(p.ids) }
func (p *idPattern) start(ids []int64, _, _ int) int { return len(ids) - len(p.ids) }
func (p *idPattern) size() int64                     { return 12 * int64(len(p.ids)) }

// An idFinder takes its candidates from a SIMD comparison.
type idFinder struct {
	*idPattern
	marks []uint64
	// tail is the end of the sample's earlier fragments, shorter than a match.
	tail []int64
}

func (m *idFinder) candidates(dst []int32, b *dataset.Block) []int32 {
	lead := len(m.ids) - 1
	if b.Offset > 0 {
		for at := range min(lead, len(b.IDs)) {
			dst = append(dst, int32(at))
		}
	}
	m.marks = kernel.MarkRuns(m.marks, b.IDs, m.surrogates)
	return appendMarked(dst, m.marks, int32(lead))
}

func (m *idFinder) confirm(dst []ending, b *dataset.Block, sample int, candidates []int32) []ending {
	if b.Offset == 0 {
		m.tail = m.tail[:0]
	}
	start, lead, compareAll := b.Starts[sample], int32(len(m.ids)-1), m.wide || b.Wide()
	for _, at := range candidates {
		if first := at - lead; first >= start && !compareAll || m.holdsAt(b, int(start), int(first)) {
			dst = append(dst, ending{at, 1})
		}
	}
	if b.Rest > 0 {
		for at := max(len(b.IDs)-int(lead), 0); at < len(b.IDs); at++ {
			m.tail = append(m.tail, b.Exact(at))
		}
		m.tail = slices.Delete(m.tail, 0, max(len(m.tail)-int(lead), 0))
	}
	return dst
}

// holdsAt compares the stored ids from first on, which lies in the tail if it
// is before the sample's start in the block.
func (m *idFinder) holdsAt(b *dataset.Block, start, first int) bool {
	carried := max(start-first, 0)
	if carried > len(m.tail) || !slices.Equal(m.tail[len(m.tail)-carried:], m.ids[:carried]) {
		return false
	}
	for i := carried; i < len(m.ids); i++ {
		if b.Exact(first+i) != m.ids[i] {
			return false
		}
	}
	return true
}
