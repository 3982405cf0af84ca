package vocab

import (
	"encoding/binary"
	"fmt"
	"slices"
)

// A pickle is a program for a stack machine: an opcode byte, then its operand.
// These opcodes of protocols 2 to 5 only build data. The rest, which can name
// and call Python code, are refused.
const (
	opProto, opFrame, opStop, opMark                   = 0x80, 0x95, '.', '('
	opNone, opTrue, opFalse, opFloat                   = 'N', 0x88, 0x89, 'G'
	opInt1, opInt2, opInt4, opLong                     = 'K', 'M', 'J', 0x8A
	opString1, opString4, opBytes1, opBytes4           = 0x8C, 'X', 'C', 'B'
	opDict, opSetItem, opSetItems                      = '}', 's', 'u'
	opList, opAppend, opAppends                        = ']', 'a', 'e'
	opTuple0, opTuple1, opTuple2, opTuple3, opTupleAll = ')', 0x85, 0x86, 0x87, 't'
	opMemoize, opPut1, opPut4, opGet1, opGet4          = 0x94, 'q', 'r', 'h', 'j'
)

// maxOpcodes bounds the values that a pickle can make us hold.
const maxOpcodes = 2 * maxSize

// Values are these two, int64 and string. Those that no vocabulary needs are nil.
type (
	pickledDict map[any]any
	pickledList []any
)

// An unpickler remembers its first failure, and yields zeros from then on.
type unpickler struct {
	rest  []byte
	stack []any
	marks []int
	memo  map[uint32]any
	fault string
}

func unpickle(data []byte) (any, error) {
	u := unpickler{rest: data, memo: map[uint32]any{}}
	for range maxOpcodes {
		offset := len(data) - len(u.rest)
		op := byte(u.number(1))
		var result any
		if op == opStop {
			result = u.top()
		} else {
			u.run(op)
		}
		if u.fault != "" {
			return nil, fmt.Errorf("at byte %d of %d, the pickle %s", offset, len(data), u.fault)
		}
		if op == opStop {
			return result, nil
		}
	}
	return nil, fmt.Errorf("the pickle has more than the limit of %d opcodes", maxOpcodes)
}

func (u *unpickler) run(op byte) {
	switch op {
	case opProto:
		u.take(1)
	case opFrame:
		u.take(8)
	case opMark:
		u.marks = append(u.marks, len(u.stack))
	case opMemoize:
		u.memo[uint32(len(u.memo))] = u.top()
	case opPut1:
		u.memo[u.number(1)] = u.top()
	case opPut4:
		u.memo[u.number(4)] = u.top()
	case opSetItem:
		u.setItems(u.pop(2))
	case opSetItems:
		u.setItems(u.popToMark())
	case opAppend:
		u.appendItems(u.pop(1))
	case opAppends:
		u.appendItems(u.popToMark())
	default:
		value := u.value(op)
		u.stack = append(u.stack, value)
	}
}

// value runs an opcode that pushes one value.
func (u *unpickler) value(op byte) any {
	switch op {
	case opInt1:
		return int64(u.number(1))
	case opInt2:
		return int64(u.number(2))
	case opInt4:
		return int64(int32(u.number(4)))
	case opString1, opBytes1:
		return string(u.take(u.number(1)))
	case opString4, opBytes4:
		return string(u.take(u.number(4)))
	case opGet1:
		return u.memo[u.number(1)]
	case opGet4:
		return u.memo[u.number(4)]
	case opDict:
		return pickledDict{}
	case opList:
		return &pickledList{}
	case opTuple1, opTuple2, opTuple3:
		return new(slices.Clone(pickledList(u.pop(int(op-opTuple1) + 1))))
	case opTupleAll:
		return new(slices.Clone(pickledList(u.popToMark())))
	case opFloat:
		u.take(8)
	case opLong:
		u.take(u.number(1))
	case opNone, opTrue, opFalse, opTuple0:
	default:
		u.fail(fmt.Sprintf("holds more than plain data (opcode 0x%02X), and pickles are never run", op))
	}
	return nil
}

func (u *unpickler) setItems(pairs []any) {
	dict, ok := u.top().(pickledDict)
	if !ok || len(pairs)%2 != 0 {
		u.fail("is corrupt")
		return
	}
	for pair := range slices.Chunk(pairs, 2) {
		if _, unhashable := pair[0].(pickledDict); unhashable {
			u.fail("is corrupt")
			return
		}
		dict[pair[0]] = pair[1]
	}
}

func (u *unpickler) appendItems(items []any) {
	list, ok := u.top().(*pickledList)
	if !ok {
		u.fail("is corrupt")
		return
	}
	*list = append(*list, items...)
}

func (u *unpickler) fail(fault string) {
	if u.fault == "" {
		u.fault = fault
	}
}

func (u *unpickler) take(n uint32) []byte {
	if int64(n) > int64(len(u.rest)) {
		u.fail("is cut short")
		return nil
	}
	taken := u.rest[:n]
	u.rest = u.rest[n:]
	return taken
}

// number reads a little-endian integer of up to four bytes.
func (u *unpickler) number(width uint32) uint32 {
	var padded [4]byte
	copy(padded[:], u.take(width))
	return binary.LittleEndian.Uint32(padded[:])
}

func (u *unpickler) top() any {
	if len(u.stack) == 0 {
		u.fail("is corrupt")
		return nil
	}
	return u.stack[len(u.stack)-1]
}

// pop returns the top n values, which are valid until the next push.
func (u *unpickler) pop(n int) []any {
	if n < 0 || n > len(u.stack) {
		u.fail("is corrupt")
		return nil
	}
	values := u.stack[len(u.stack)-n:]
	u.stack = u.stack[:len(u.stack)-n]
	return values
}

func (u *unpickler) popToMark() []any {
	if len(u.marks) == 0 {
		u.fail("is corrupt")
		return nil
	}
	mark := u.marks[len(u.marks)-1]
	u.marks = u.marks[:len(u.marks)-1]
	return u.pop(len(u.stack) - mark)
}
