package chat

import (
	"bytes"
	"slices"

	"laltweb/internal/tensor/kernel"
	"laltweb/internal/vocab"
)

// A Turn runs from its opening marker to the next, or to the example's end.
// Its places count tokens from the start of the ids that it was found in.
type Turn struct {
	Role       Role
	Start, End int
	// The tokens from Body up to BodyEnd are what was said, without header and end marker.
	Body, BodyEnd int
	// Ended says that an end marker starts at BodyEnd.
	Ended bool
}

// maxHeaderBytes leaves room for a tool's name, a channel and a content type.
const maxHeaderBytes = 160

// AppendTurns appends the turns of one example, given without its padding.
// Tokens before the first turn belong to none. A nil Template finds no turns.
func AppendTurns[T ID](turns []Turn, t *Template, ids []T) []Turn {
	if t == nil {
		return turns
	}
	list := turnList{turns: turns, first: len(turns)}
	for at := nextCandidate(t, ids, 0); at < len(ids); at = nextCandidate(t, ids, at) {
		m, n := markerAt(t, ids[at:])
		if m == nil {
			at++
			continue
		}
		switch m.action {
		case opensRole:
			list.open(m.role, at, at+n)
		case opensHeader:
			role, length := readHeader(t, ids[at+n:])
			n += length
			list.open(role, at, at+n)
		case ends:
			list.end(at)
		case endsBeforeReply:
			list.end(at)
			list.open(Assistant, at+n, at+n)
		}
		at += n
	}
	list.close(len(ids))
	if t.bareSystem && len(list.turns) > list.first && !list.endedEarly {
		return insertBareSystem(t, list.turns, list.first, ids)
	}
	return list.turns
}

// Markers whose ids lie within narrowRange of each other are special tokens with little text between, so vectors can skip to them.
const narrowRange = 1024

// nextCandidate returns the first place from at in which a marker can begin, or len(ids).
func nextCandidate[T ID](t *Template, ids []T, at int) int {
	canBegin, lowest := t.canBegin, t.lowest
	if narrow, ok := any(ids).([]int32); ok && len(canBegin) <= narrowRange {
		at += kernel.SkipOutside(narrow[at:], int32(lowest), int32(lowest)+int32(len(canBegin))-1)
	}
	for i, id := range ids[at:] {
		if k := uint64(int64(id) - lowest); k < uint64(len(canBegin)) && canBegin[k] {
			return at + i
		}
	}
	return len(ids)
}

// markerAt returns the marker that begins in the first of ids, if any, and the tokens that it takes.
func markerAt[T ID](t *Template, ids []T) (*marker, int) {
	for i := range t.markers {
		switch m := &t.markers[i]; m.id {
		case vocab.None:
			if n := Spell(m.text, ids, t.vocabulary.Bytes); n > 0 {
				return m, n
			}
		case int64(ids[0]):
			return m, 1
		}
	}
	return nil, 0
}

// readHeader returns the role that the ids begin by naming, and the tokens up to the header's end.
func readHeader[T ID](t *Template, ids []T) (role Role, n int) {
	var buffer [maxHeaderBytes]byte
	header := buffer[:0]
	for n < len(ids) && len(header) < maxHeaderBytes {
		piece := t.vocabulary.Bytes(int64(ids[n]))
		header = append(header, piece...)
		n++
		if bytes.IndexByte(piece, t.headerEnd[len(t.headerEnd)-1]) < 0 {
			continue
		}
		if name, _, found := bytes.Cut(header, t.headerEnd); found {
			if name = bytes.TrimSpace(name); t.longHeaders {
				if end := bytes.IndexAny(name, " <"); end >= 0 {
					name = name[:end]
				}
			} else if bytes.IndexByte(name, '<') >= 0 {
				break // The search has run on into a later marker.
			}
			return roleNamed(name), n
		}
	}
	return Other, 0
}

// insertBareSystem makes a system turn of the words between BOS and the first marker.
func insertBareSystem[T ID](t *Template, turns []Turn, first int, ids []T) []Turn {
	start, end := 0, turns[first].Start
	for start < end && int64(ids[start]) == t.bos {
		start++
	}
	if start == 0 && t.bos != vocab.None || turns[first].Role == Assistant || !HasWord(t, ids[start:end]) {
		return turns
	}
	return slices.Insert(turns, first, Turn{Role: System, Start: start, End: end, Body: start, BodyEnd: end})
}

// HasWord reports whether any of the ids [Template.IsWord].
func HasWord[T ID](t *Template, ids []T) bool {
	return slices.ContainsFunc(ids, func(id T) bool { return t.IsWord(int64(id)) })
}

// IndexEnd returns the place of the first marker that ends a turn, or -1.
func IndexEnd[T ID](t *Template, ids []T) int {
	for at := nextCandidate(t, ids, 0); at < len(ids); at = nextCandidate(t, ids, at+1) {
		if m, _ := markerAt(t, ids[at:]); m != nil && (m.action == ends || m.action == endsBeforeReply) {
			return at
		}
	}
	return -1
}

// A turnList builds one example's turns, which start at first.
type turnList struct {
	turns []Turn
	first int
	// endedEarly says that an end marker came before any turn.
	endedEarly bool
}

func (l *turnList) open(role Role, start, body int) {
	if n := len(l.turns); n > l.first && l.turns[n-1].Start == start {
		l.turns = l.turns[:n-1] // No reply came between two results of tools.
	}
	l.close(start)
	l.turns = append(l.turns, Turn{Role: role, Start: start, Body: body})
}

func (l *turnList) end(at int) {
	if len(l.turns) == l.first {
		l.endedEarly = true
	} else if last := &l.turns[len(l.turns)-1]; !last.Ended {
		last.BodyEnd, last.Ended = at, true
	}
}

func (l *turnList) close(at int) {
	if len(l.turns) == l.first {
		return
	}
	last := &l.turns[len(l.turns)-1]
	if last.End = at; !last.Ended {
		last.BodyEnd = at
	}
}
