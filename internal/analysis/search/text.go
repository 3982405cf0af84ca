package search

import (
	"bytes"
	"encoding/binary"
	"slices"
	"unicode/utf8"

	"laltweb/internal/dataset"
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
				p.traits[id%traitSlots] |= r.traits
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
	marks  []uint64
	opener opener
	// state is the one after the sample's earlier fragments.
	state uint16
}

func (m *textMatcher) candidates(dst []int32, b *dataset.Block) []int32 {
	m.marks = resize(m.marks, (len(b.IDs)+63)/64)
	var traits [1 + 64]uint8 // The first is that of the token before.
	traits[64] = opens       // An earlier fragment may have left a match under way.
	for i := range m.marks {
		ids := b.IDs[64*i:]
		traits[0] = traits[64]
		if len(ids) >= 64 {
			lookUp((*[64]uint8)(traits[1:]), (*[64]int32)(ids), m.traits)
		} else {
			var padded [64]int32
			lookUp((*[64]uint8)(traits[1:]), (*[64]int32)(append(padded[:0], ids...)[:64]), m.traits)
			clear(traits[1+len(ids):])
		}
		m.marks[i] = markCandidates(&traits)
	}
	return appendMarked(dst, m.marks, 0)
}

func lookUp(dst *[64]uint8, ids *[64]int32, traits *[traitSlots]uint8) {
	const mask = traitSlots - 1
	for i := 0; i <= 64-8; i += 8 {
		dst[i], dst[i+1] = traits[ids[i]&mask], traits[ids[i+1]&mask]
		dst[i+2], dst[i+3] = traits[ids[i+2]&mask], traits[ids[i+3]&mask]
		dst[i+4], dst[i+5] = traits[ids[i+4]&mask], traits[ids[i+5]&mask]
		dst[i+6], dst[i+7] = traits[ids[i+6]&mask], traits[ids[i+7]&mask]
	}
}

// markCandidates returns a bit for each token after the first, judging eight at a time.
func markCandidates(traits *[1 + 64]uint8) (marks uint64) {
	const lowBits, packBits = 0x0101010101010101, 0x0102040810204080
	for i := 0; i <= 64-8; i += 8 {
		before, own := binary.LittleEndian.Uint64(traits[i:]), binary.LittleEndian.Uint64(traits[i+1:])
		marks |= (before/opens&(own/continues) | own/holds) & lowBits * packBits >> 56 << i
	}
	return marks
}

func (m *textMatcher) confirm(dst []ending, b *dataset.Block, sample int, candidates []int32) []ending {
	if b.Offset == 0 {
		m.state = 0
	}
	start, openerAt := b.Starts[sample], int32(-1)
	if m.openerRows != nil {
		if m.opener.seek(m.vocabulary, b, sample); m.opener.position >= b.Offset {
			openerAt = start + int32(m.opener.position-b.Offset)
		}
	}
	ids, table, rows := b.IDs, m.table, m.rows
	rowAt := func(at int32) uint32 {
		id := min(uint32(ids[at]), uint32(len(rows)-1))
		if at == openerAt {
			return m.openerRows[id]
		}
		return rows[id]
	}
	state, next := m.state, start // state is the one before the token at next.
	for _, at := range candidates {
		if at != next {
			state = table[rowAt(at-1)].next
		}
		s := table[rowAt(at)+uint32(state)]
		if state, next = s.next, at+1; s.matches > 0 {
			dst = append(dst, ending{at, int32(s.matches)})
		}
	}
	if end := b.Ends[sample]; b.Rest > 0 && next != end {
		state = table[rowAt(end-1)].next
	}
	m.state = state
	return dst
}
