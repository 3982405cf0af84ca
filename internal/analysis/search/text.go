package search

import (
	"encoding/binary"
	"slices"

	"laltweb/internal/dataset"
	"laltweb/internal/tensor"
	"laltweb/internal/tensor/kernel"
	"laltweb/internal/vocab"
)

// traitSlots is a power of two, so that any id finds a slot with no check.
// Ids that share one pool their traits, which only adds candidates.
const traitSlots = 1 << 18

// haveSlots reports whether every id has a slot of its own.
func haveSlots(ids []int32) bool {
	if len(ids) == 0 {
		return true
	}
	lowest, highest := kernel.MinMax(ids)
	return lowest >= 0 && highest < traitSlots
}

// A textPattern is an automaton that is stepped a token at a time.
//
// A step needs the result of the step before, which makes stepping slow, so most
// tokens are skipped. A token is stepped only if it holds a match, or if it may
// continue a match that the token before it opens. Any other token leads to the
// same state from everywhere.
type textPattern struct {
	textLiteral
	table []step
	// rows has each id's offset in the table, and last that of any id outside the vocabulary.
	rows []uint32
	// firstRows is rows for tokens without their dummy space, or nil if that changes no match.
	firstRows []uint32
	traits    *[traitSlots]uint8
}

func newTextPattern(v *vocab.Vocabulary, a *automaton) (*textPattern, error) {
	p := &textPattern{textLiteral: textLiteral{a, v}, rows: make([]uint32, v.Size()+1), traits: new([traitSlots]uint8)}
	builder := newTableBuilder(a)
	var specialOpens bool
	for id := range p.rows {
		r := builder.rowOf(v.Bytes(int64(id)))
		p.rows[id] = r.offset
		p.traits[id%traitSlots] |= r.traits
		specialOpens = specialOpens || r.traits&opensMatch != 0 && !v.Kind(int64(id)).Ordinary()
	}
	if outside := builder.rowOf(v.Bytes(-1)).traits; outside != 0 {
		for slot := range p.traits {
			p.traits[slot] |= outside
		}
	}
	// Only special tokens precede the dummy space, so a match that it affects starts there or in them.
	if v.DummySpace() && (specialOpens || a.steps[0][' '] != step{}) {
		p.firstRows = make([]uint32, len(p.rows))
		for id := range p.rows {
			r := builder.rowOf(withoutDummySpace(v, int64(id)))
			p.firstRows[id] = r.offset
			if specialOpens {
				p.traits[id%traitSlots] |= r.traits // A sample with no candidate is not looked at.
			}
		}
	}
	if p.table = builder.table; builder.full {
		return nil, errTableFull
	}
	return p, nil
}

func (p *textPattern) newMatcher() matcher {
	m := literalMatcher{finder: &textFinder{textPattern: p}}
	if p.runes == 1 && p.firstRows == nil {
		return &letterMatcher{literalMatcher: m, pattern: p}
	}
	return &m
}

func (p *textPattern) size() int64 {
	return int64(4*(256*len(p.steps)+len(p.table)+len(p.rows)+len(p.firstRows)) + traitSlots)
}

// A textFinder takes its candidates from the traits of each token and the one before it.
type textFinder struct {
	*textPattern
	// blockTraits has the traits of the token before the block, and then of the block's.
	blockTraits []uint8
	marks       []uint64
	first       firstOrdinary
	// state is the one after the sample's earlier fragments.
	state uint16
}

func (m *textFinder) candidates(dst []int32, b *dataset.Block) []int32 {
	m.marks = tensor.Resize(m.marks, (len(b.IDs)+63)/64)
	m.blockTraits = tensor.Resize(m.blockTraits, 1+64*len(m.marks))
	m.blockTraits[0] = opensMatch // An earlier fragment may have left a match under way.
	lookUpTraits(m.blockTraits[1:], b.IDs, m.traits)
	clear(m.blockTraits[1+len(b.IDs):])
	for i := range m.marks {
		t := (*[1 + 64]uint8)(m.blockTraits[64*i:])
		m.marks[i] = markEight(t[0:]) | markEight(t[8:])<<8 | markEight(t[16:])<<16 | markEight(t[24:])<<24 |
			markEight(t[32:])<<32 | markEight(t[40:])<<40 | markEight(t[48:])<<48 | markEight(t[56:])<<56
	}
	return appendMarked(dst, m.marks, 0)
}

// lookUpTraits is unrolled by hand, as it is most of the work of a search.
func lookUpTraits(dst []uint8, ids []int32, traits *[traitSlots]uint8) {
	const mask = traitSlots - 1
	i := 0
	for ; i+8 <= len(ids); i += 8 {
		out, in := (*[8]uint8)(dst[i:i+8:i+8]), (*[8]int32)(ids[i:i+8:i+8])
		out[0] = traits[in[0]&mask]
		out[1] = traits[in[1]&mask]
		out[2] = traits[in[2]&mask]
		out[3] = traits[in[3]&mask]
		out[4] = traits[in[4]&mask]
		out[5] = traits[in[5]&mask]
		out[6] = traits[in[6]&mask]
		out[7] = traits[in[7]&mask]
	}
	for ; i < len(ids); i++ {
		dst[i] = traits[ids[i]&mask]
	}
}

// markEight returns a bit for each of the eight tokens after the first, set if it is a
// candidate. It works on their traits side by side in one word.
func markEight(traits []uint8) uint64 {
	before, own := binary.LittleEndian.Uint64(traits), binary.LittleEndian.Uint64(traits[1:])
	return uint64(packLowBits(before/opensMatch&(own/continuesMatch) | own/holdsMatch))
}

func (m *textFinder) confirm(dst []ending, b *dataset.Block, sample int, candidates []int32) []ending {
	if b.Offset == 0 {
		m.state = 0
	}
	next := b.Starts[sample]
	if m.firstRows != nil {
		m.first.seek(m.vocabulary, b, sample)
		// The token with the dummy space is always stepped, with rows of its own.
		if at := next + int32(m.first.position-b.Offset); m.first.position >= b.Offset {
			dst = m.advance(dst, b.IDs[:at], next, candidates[:countBelow(candidates, at)])
			s := m.table[rowOf(m.firstRows, b.IDs[at])+uint32(m.state)]
			if s.matches > 0 {
				dst = append(dst, ending{at, int32(s.matches)})
			}
			m.state, next, candidates = s.next, at+1, candidates[countBelow(candidates, at+1):]
		}
	}
	return m.advance(dst, b.IDs[:b.Ends[sample]], next, candidates)
}

// advance takes the state from before ids[next] to the end of ids.
func (m *textFinder) advance(dst []ending, ids []int32, next int32, candidates []int32) []ending {
	table, rows, traits, state, n := m.table, m.rows, m.blockTraits, m.state, len(dst)
	dst = slices.Grow(dst, len(candidates))[:n+len(candidates)]
	for _, at := range candidates {
		offset := rowOf(rows, ids[at])
		if traits[at]/opensMatch&(traits[at+1]/continuesMatch)&1 != 0 {
			if at != next {
				state = table[rowOf(rows, ids[at-1])].next
			}
			offset += uint32(state)
		}
		s := table[offset]
		if s.matches > 0 {
			dst[n] = ending{at, int32(s.matches)}
			n++
		}
		state, next = s.next, at+1
	}
	if m.state = state; int(next) < len(ids) {
		m.state = table[rowOf(rows, ids[len(ids)-1])].next
	}
	return dst[:n]
}

func rowOf(rows []uint32, id int32) uint32 { return rows[min(uint(uint32(id)), uint(len(rows)-1))] }
