package pickle

import (
	"errors"
	"fmt"
	"io"
	"strings"
)

// maxText bounds a string, or the bytes of an array.
const maxText = 256 << 20

// number reads a little-endian integer of up to eight bytes.
func (m *machine) number(width int) (n uint64) {
	for i := range width {
		b, err := m.in.ReadByte()
		if err != nil {
			m.failRead(err)
			return 0
		}
		n |= uint64(b) << (8 * i)
	}
	m.offset += int64(width)
	return n
}

// long reads a signed integer. One that does not fit an int64 is nil.
func (m *machine) long(width int) any {
	if width > 8 {
		m.text(uint64(width))
		return nil
	}
	unused := 64 - 8*width
	return int64(m.number(width)) << unused >> unused
}

func (m *machine) text(length uint64) string {
	var text strings.Builder // It grows with what is there, not with what the length claims.
	n, err := io.CopyN(&text, m.in, int64(min(length, maxText)))
	if m.offset += n; err != nil {
		m.failRead(err)
	} else if length > maxText {
		m.fail(fmt.Errorf("has a value of %d bytes, over the limit of %d", length, maxText))
	}
	return text.String()
}

func (m *machine) line() string {
	line, err := m.in.ReadSlice('\n')
	if m.offset += int64(len(line)); err != nil {
		m.failRead(err)
	}
	return strings.TrimSuffix(string(line), "\n")
}

func (m *machine) failRead(err error) {
	if errors.Is(err, io.EOF) {
		m.fail(errCut)
	}
	m.fail(fmt.Errorf("cannot be read: %w", err))
}

// A memo holds the values that a pickle has numbered for reuse. Python numbers
// every list, so a stream has to forget those that have gone unused for a while.
type memo struct {
	recent, older map[uint32]any
	count         uint32
}

func (m *memo) put(key uint32, value any) {
	m.recent[key] = value
	m.count++
}

func (m *memo) get(key uint32) (value any, ok bool) {
	if value, ok = m.recent[key]; !ok {
		if value, ok = m.older[key]; ok {
			m.recent[key] = value
		}
	}
	return value, ok
}

// age forgets what was neither stored nor used since the call before.
func (m *memo) age() { m.older, m.recent = m.recent, map[uint32]any{} }
