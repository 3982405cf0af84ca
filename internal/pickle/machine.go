package pickle

import (
	"bufio"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"slices"
)

const (
	opProto, opFrame, opStop, opMark                   = 0x80, 0x95, '.', '('
	opNone, opTrue, opFalse, opFloat                   = 'N', 0x88, 0x89, 'G'
	opInt1, opInt2, opInt4, opLong                     = 'K', 'M', 'J', 0x8A
	opString1, opString4, opBytes1, opBytes4           = 0x8C, 'X', 'C', 'B'
	opDict, opSetItem, opSetItems                      = '}', 's', 'u'
	opList, opAppend, opAppends                        = ']', 'a', 'e'
	opTuple0, opTuple1, opTuple2, opTuple3, opTupleAll = ')', 0x85, 0x86, 0x87, 't'
	opMemoize, opPut1, opPut4, opGet1, opGet4          = 0x94, 'q', 'r', 'h', 'j'
	opGlobal, opStackGlobal, opReduce, opBuild         = 'c', 0x93, 'R', 'b'
)

// A machine follows a pickle's opcodes. It remembers its first fault, and yields zeros from then on.
type machine struct {
	in     *bufio.Reader
	offset int64
	// names are the functions and classes that the pickle may mention.
	names []string

	stack []any
	marks []int
	memo  memo
	fault error
}

// A global is the name of a function or a class.
type global string

// step follows one opcode and returns it.
func (m *machine) step() byte {
	op := byte(m.number(1))
	switch op {
	case opStop:
		m.top()
	case opProto:
		m.number(1)
	case opFrame:
		m.number(8)
	case opMark:
		m.marks = append(m.marks, len(m.stack))
	case opMemoize:
		m.memo.put(m.memo.count, m.top())
	case opPut1:
		m.memo.put(uint32(m.number(1)), m.top())
	case opPut4:
		m.memo.put(uint32(m.number(4)), m.top())
	case opSetItem:
		m.setItems(m.pop(2))
	case opSetItems:
		m.setItems(m.popToMark())
	case opAppend:
		m.appendItems(m.pop(1))
	case opAppends:
		m.appendItems(m.popToMark())
	default:
		value := m.value(op)
		m.stack = append(m.stack, value)
	}
	return op
}

// value follows an opcode that pushes one value.
func (m *machine) value(op byte) any {
	switch op {
	case opNone:
		return nil
	case opTrue, opFalse:
		return op == opTrue
	case opInt1:
		return int64(m.number(1))
	case opInt2:
		return int64(m.number(2))
	case opInt4:
		return int64(int32(m.number(4)))
	case opLong:
		return m.long(int(m.number(1)))
	case opFloat:
		return math.Float64frombits(bits.ReverseBytes64(m.number(8)))
	case opString1, opBytes1:
		return m.text(m.number(1))
	case opString4, opBytes4:
		return m.text(m.number(4))
	case opGet1:
		return m.recall(m.number(1))
	case opGet4:
		return m.recall(m.number(4))
	case opDict:
		return Dict{}
	case opList, opTuple0:
		return &List{}
	case opTuple1, opTuple2, opTuple3:
		return new(slices.Clone(List(m.pop(int(op-opTuple1) + 1))))
	case opTupleAll:
		return new(slices.Clone(List(m.popToMark())))
	case opGlobal, opStackGlobal, opReduce, opBuild:
		if m.names != nil {
			return m.object(op)
		}
	}
	m.fail(fmt.Errorf("holds more than plain data (opcode 0x%02X), and pickles are never run", op))
	return nil
}

// object follows an opcode that would name, call or set up Python code, and only takes note.
func (m *machine) object(op byte) any {
	if op == opGlobal {
		return m.global(m.line(), m.line())
	}
	operands := m.pop(2)
	if m.fault != nil {
		return nil
	}
	switch first := operands[0].(type) {
	case string:
		if name, ok := operands[1].(string); ok && op == opStackGlobal {
			return m.global(first, name)
		}
	case global:
		if args, ok := operands[1].(*List); ok && op == opReduce {
			return &Object{Name: string(first), Args: *args}
		}
	case *Object:
		if op == opBuild {
			first.State = operands[1]
			return first
		}
	}
	m.fail(errCorrupt)
	return nil
}

func (m *machine) global(module, name string) global {
	if name = module + "." + name; !slices.Contains(m.names, name) {
		m.fail(fmt.Errorf("holds more than plain data (it names %.80q), and pickles are never run", name))
	}
	return global(name)
}

func (m *machine) recall(key uint64) any {
	value, ok := m.memo.get(uint32(key))
	if !ok {
		m.fail(errors.New("reuses a value that is too far back, or that it never stored"))
	}
	return value
}

func (m *machine) setItems(pairs []any) {
	dict, ok := m.top().(Dict)
	if !ok || len(pairs)%2 != 0 {
		m.fail(errCorrupt)
		return
	}
	for pair := range slices.Chunk(pairs, 2) {
		if _, unhashable := pair[0].(Dict); unhashable {
			m.fail(errCorrupt)
			return
		}
		dict[pair[0]] = pair[1]
	}
}

func (m *machine) appendItems(items []any) {
	if list, ok := m.top().(*List); ok {
		*list = append(*list, items...)
	} else {
		m.fail(errCorrupt)
	}
}

func (m *machine) fail(fault error) {
	if m.fault == nil {
		m.fault = fault
	}
}

func (m *machine) top() any {
	if len(m.stack) == 0 {
		m.fail(errCorrupt)
		return nil
	}
	return m.stack[len(m.stack)-1]
}

// pop returns the top n values, which are valid until the next push.
func (m *machine) pop(n int) []any {
	if n < 0 || n > len(m.stack) {
		m.fail(errCorrupt)
		return nil
	}
	values := m.stack[len(m.stack)-n:]
	m.stack = m.stack[:len(m.stack)-n]
	return values
}

func (m *machine) popToMark() []any {
	if len(m.marks) == 0 {
		m.fail(errCorrupt)
		return nil
	}
	mark := m.marks[len(m.marks)-1]
	m.marks = m.marks[:len(m.marks)-1]
	return m.pop(len(m.stack) - mark)
}
