package search

import (
	"bytes"
	"encoding/binary"
	"slices"
	"unicode/utf8"

	"laltweb/internal/dataset"
	"laltweb/internal/tensor"
	"laltweb/internal/vocab"
)

// traitSlots is a power of two, so that any id finds a slot with no check.
// Ids that share one pool their traits, which only adds candidates.
const traitSlots = 1 << 18

// A textPattern is an automaton that is stepped a token at a time.
//
// Each step waits for the one before, so most are never taken. A token needs
// one only if it holds a match, or continues and follows a token that opens.
// After any other, the state is the one that it leads to from state 0.
type textPattern struct {
	*automaton
	vocabulary *vocab.Vocabulary
	table      []step
	// rows has each id's offset in the table, and last that of any id outside the vocabulary.
	rows []uint32
	// openerRows is rows for tokens without their dummy space, or nil if that changes no match.
	openerRows []uint32
	traits     *[traitSlots]uint8
}

func newTextPattern(v *vocab.Vocabulary, a *automaton) (*textPattern, error) {
	p := &textPattern{automaton: a, vocabulary: v, rows: make([]uint32, v.Size()+1), traits: new([traitSlots]uint8)}
	builder := newTableBuilder(a)
	var specialOpens bool
	for id := range p.rows {
		r := builder.rowOf(v.Bytes(int64(id)))
		p.rows[id] = r.offset
		p.traits[id%traitSlots] |= r.traits
		specialOpens = specialOpens || r.traits&opens != 0 && !v.Kind(int64(id)).Ordinary()
	}
	if outside := builder.rowOf(v.Bytes(-1)).traits; outside != 0 {
		for slot := range p.traits {
			p.traits[slot] |= outside
		}
	}
	// Only special tokens precede the dummy space, so a match that it affects starts there or in them.
	if v.DummySpace() && (specialOpens || a.steps[0][' '] != step{}) {
		p.openerRows = make([]uint32, len(p.rows))
		for id := range p.rows {
			r := builder.rowOf(p.openerBytes(int64(id)))
			p.openerRows[id] = r.offset
			if specialOpens {
				p.traits[id%traitSlots] |= r.traits // They decide whether its sample is looked at.
			}
		}
	}
	if p.table = builder.table; builder.full {
		return nil, errTableFull
	}
	return p, nil
}

// openerBytes returns what a token adds to the text as its sample's first ordinary one.
func (p *textPattern) openerBytes(id int64) []byte {
	if !p.vocabulary.DummySpace() {
		return p.vocabulary.Bytes(id)
	}
	return bytes.TrimPrefix(p.vocabulary.Bytes(id), []byte{' '})
}

func (p *textPattern) newMatcher() matcher { return &textMatcher{textPattern: p} }
func (p *textPattern) reach() int          { return p.bytes }

func (p *textPattern) size() int64 {
	return int64(4*(256*len(p.steps)+len(p.table)+len(p.rows)+len(p.openerRows)) + traitSlots)
}

func (p *textPattern) start(ids []int64, opener, later int) int {
	var state uint16
	var runeTokens, starts []int
	for i, id := range ids {
		token := p.vocabulary.Bytes(id)
		if i == opener {
			token = p.openerBytes(id)
		}
		starts = starts[:0]
		for _, b := range token {
			if utf8.RuneStart(b) {
				runeTokens = append(runeTokens, i)
			}
			s := p.steps[state][b]
			if state = s.next; s.matches > 0 {
				starts = append(starts, runeTokens[len(runeTokens)-p.runes])
			}
		}
	}
	if later >= len(starts) {
		return -1
	}
	return starts[len(starts)-1-later]
}

// An opener follows a sample through its fragments to its first ordinary token.
type opener struct {
	// position is in the sample, and -1 until the token is found.
	position int64
}

func (o *opener) seek(v *vocab.Vocabulary, b *dataset.Block, sample int) {
	if b.Offset == 0 || o.position < 0 {
		o.position = int64(slices.IndexFunc(b.Sample(sample), func(id int32) bool { return v.Kind(int64(id)).Ordinary() }))
		if o.position >= 0 {
			o.position += b.Offset
		}
	}
}

type textMatcher struct {
	*textPattern
	// seen has the traits of the token before the block, and then of the block's.
	seen   []uint8
	marks  []uint64
	opener opener
	// state is the one after the sample's earlier fragments.
	state uint16
}

func (m *textMatcher) candidates(dst []int32, b *dataset.Block) []int32 {
	m.marks = tensor.Resize(m.marks, (len(b.IDs)+63)/64)
	m.seen = tensor.Resize(m.seen, 1+64*len(m.marks))
	m.seen[0] = opens // An earlier fragment may have left a match under way.
	lookUp(m.seen[1:], b.IDs, m.traits)
	clear(m.seen[1+len(b.IDs):])
	for i := range m.marks {
		t := (*[1 + 64]uint8)(m.seen[64*i:])
		m.marks[i] = judge(t[0:]) | judge(t[8:])<<8 | judge(t[16:])<<16 | judge(t[24:])<<24 |
			judge(t[32:])<<32 | judge(t[40:])<<40 | judge(t[48:])<<48 | judge(t[56:])<<56
	}
	return appendMarked(dst, m.marks, 0)
}

// lookUp is unrolled by hand, as it is most of the work of a search.
func lookUp(dst []uint8, ids []int32, traits *[traitSlots]uint8) {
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

// judge returns a bit for each of the eight tokens after the first, set if it is a candidate.
func judge(traits []uint8) uint64 {
	const lowBits, packBits = 0x0101010101010101, 0x0102040810204080
	before, own := binary.LittleEndian.Uint64(traits), binary.LittleEndian.Uint64(traits[1:])
	return (before/opens&(own/continues) | own/holds) & lowBits * packBits >> 56
}

func (m *textMatcher) confirm(dst []ending, b *dataset.Block, sample int, candidates []int32) []ending {
	if b.Offset == 0 {
		m.state = 0
	}
	next := b.Starts[sample]
	if m.openerRows != nil {
		m.opener.seek(m.vocabulary, b, sample)
		// The token with the dummy space is always stepped, with rows of its own.
		if at := next + int32(m.opener.position-b.Offset); m.opener.position >= b.Offset {
			dst = m.advance(dst, b.IDs[:at], next, candidates[:countBelow(candidates, at)])
			s := m.table[rowOf(m.openerRows, b.IDs[at])+uint32(m.state)]
			if s.matches > 0 {
				dst = append(dst, ending{at, int32(s.matches)})
			}
			m.state, next, candidates = s.next, at+1, candidates[countBelow(candidates, at+1):]
		}
	}
	return m.advance(dst, b.IDs[:b.Ends[sample]], next, candidates)
}

// advance takes the state from before ids[next] to the end of ids.
func (m *textMatcher) advance(dst []ending, ids []int32, next int32, candidates []int32) []ending {
	table, rows, seen, state, n := m.table, m.rows, m.seen, m.state, len(dst)
	dst = slices.Grow(dst, len(candidates))[:n+len(candidates)]
	for _, at := range candidates {
		offset := rowOf(rows, ids[at])
		if seen[at]/opens&(seen[at+1]/continues)&1 != 0 {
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
