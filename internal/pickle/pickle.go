// Package pickle reads Python's pickles as data. Nothing in one is ever run.
//
// A pickle is a program for a stack machine: an opcode byte, then its operand.
// [7, True] is
//
//	80 04  PROTO 4    5d  EMPTY_LIST    28  MARK    4b 07  BININT1 7
//	88     NEWTRUE    65  APPENDS       2e  STOP
//
// The opcodes of protocols 2 to 5 that only build data are followed. Those that
// name and call Python code are refused, or for names that the caller lists,
// recorded in an [Object].
package pickle

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
)

// A value is nil, a bool, an int64, a float64, a string (also for bytes), or one of these.
type (
	// A Dict is Python's dict.
	Dict map[any]any
	// A List is a list or a tuple. Values hold a *List.
	List []any
	// An Object is a call that Python would have made. Values hold an *Object.
	Object struct {
		// Name is the function's or the class's, as in "numpy.dtype".
		Name string
		Args List
		// State is what the result's __setstate__ would have been given.
		State any
	}
)

// HasMagic reports whether head begins like a pickle of protocol 2 to 5.
func HasMagic(head []byte) bool {
	return len(head) > 2 && head[0] == opProto && 2 <= head[1] && head[1] <= 5
}

// Load returns the value of a pickle of plain data. maxOpcodes bounds the memory that it may take.
func Load(data []byte, maxOpcodes int) (any, error) {
	m := newMachine(bytes.NewReader(data))
	for range maxOpcodes {
		offset := m.offset
		if op := m.step(); m.fault != nil {
			return nil, fmt.Errorf("at byte %d of %d, the pickle %w", offset, len(data), m.fault)
		} else if op == opStop {
			return m.top(), nil
		}
	}
	return nil, fmt.Errorf("the pickle has more than the limit of %d opcodes", maxOpcodes)
}

const (
	// memoWindow is how many bytes back a [Stream] is sure to remember a value for reuse.
	memoWindow = 1 << 20
	// maxRecordOpcodes bounds the memory of one record.
	maxRecordOpcodes = 1 << 24
)

// A Stream yields the records of a pickle that is too large to hold: the dicts
// that have a given key, wherever they lie.
type Stream struct {
	machine *machine
	key     string
	// agedAt is the offset at which the memo was last aged.
	agedAt int64
}

// NewStream reads records from r. The pickle may name only the functions and classes in names.
func NewStream(r io.Reader, key string, names ...string) *Stream {
	s := &Stream{machine: newMachine(r), key: key}
	s.machine.names = names
	return s
}

// Offset returns the number of bytes read so far.
func (s *Stream) Offset() int64 { return s.machine.offset }

// Next returns the next record, or [io.EOF] at the pickle's end.
func (s *Stream) Next() (Dict, error) {
	m := s.machine
	if m.offset-s.agedAt > memoWindow {
		m.memo.age()
		s.agedAt = m.offset
	}
	for range maxRecordOpcodes {
		offset := m.offset
		switch op := m.step(); {
		case m.fault != nil:
			return nil, fmt.Errorf("at its byte %d, the pickle %w", offset, m.fault)
		case op == opStop:
			return nil, io.EOF
		case op == opSetItem || op == opSetItems || op == opGet1 || op == opGet4:
			dict, _ := m.top().(Dict)
			if _, isRecord := dict[s.key]; isRecord {
				m.stack[len(m.stack)-1] = nil // The list around the records must not keep them.
				return dict, nil
			}
		}
	}
	return nil, fmt.Errorf("the pickle has more than the limit of %d opcodes in one record", maxRecordOpcodes)
}

var (
	errCut     = errors.New("is cut short")
	errCorrupt = errors.New("is corrupt")
)

func newMachine(r io.Reader) *machine {
	return &machine{in: bufio.NewReader(r), memo: memo{recent: map[uint32]any{}}}
}
