package similar

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"laltweb/internal/chat"
	"laltweb/internal/tensor/kernel"
)

const (
	spanTokens = kernel.ShingleLen
	spanBytes  = 4 * spanTokens
	// headTokens is how far into a document the end of its system turn is looked for.
	headTokens = 64 << 10
)

// hashSpan hashes the five ids that start a slice, by a folded multiplication as in wyhash.
func hashSpan(span *[spanBytes]byte) uint64 {
	hi, lo := bits.Mul64(binary.LittleEndian.Uint64(span[:])^0xA0761D6478BD642F, binary.LittleEndian.Uint64(span[8:])^0xE7037ED1A0B428DB)
	return (hi ^ lo ^ uint64(binary.LittleEndian.Uint32(span[16:]))) * goldenRatio
}

// A spanner says which ids of a document make its spans, even if it comes in pieces.
type spanner struct {
	// template is nil unless the documents are conversations.
	template *chat.Template
	turns    []chat.Turn
	// carried has the last ids of the earlier pieces, too few for a span.
	carried, joined []int32
	hadSpan         bool
}

// next takes a document's next piece, and returns ids whose spans are the new
// ones. A document that is too short for a span is padded to one.
func (s *spanner) next(ids []int32, isFirst, isLast bool) []int32 {
	if isFirst {
		ids, s.hadSpan = ids[s.systemEnd(ids):], false
	} else {
		s.joined = append(append(s.joined[:0], s.carried...), ids...)
		ids = s.joined
	}
	s.hadSpan = s.hadSpan || len(ids) >= spanTokens
	if !isLast {
		s.carried = append(s.carried[:0], ids[max(len(ids)-(spanTokens-1), 0):]...)
	} else if !s.hadSpan {
		for ids = append(s.carried[:0], ids...); len(ids) < spanTokens; {
			ids = append(ids, math.MinInt32)
		}
		s.carried = ids
	}
	return ids
}

// systemEnd returns where a conversation goes on after its opening system turns, which many share.
func (s *spanner) systemEnd(ids []int32) int {
	if s.template == nil {
		return 0
	}
	s.turns = chat.AppendTurns(s.turns[:0], s.template, ids[:min(len(ids), headTokens)])
	if i := slices.IndexFunc(s.turns, func(t chat.Turn) bool { return t.Role != chat.System && t.Role != chat.Developer }); i >= 0 {
		return s.turns[i].Start
	}
	return 0
}
