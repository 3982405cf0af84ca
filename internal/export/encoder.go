package export

import (
	"encoding/binary"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync"

	"laltweb/internal/dataset"
)

// spillSize is the bytes that an Encoder gathers before it writes.
const spillSize = 1 << 20

// An Encoder builds JSON by hand, because writing ids is most of a server's
// work and encoding/json takes three times as long. It remembers its first
// failure, so callers check once, at [Encoder.Flush].
type Encoder struct {
	out  io.Writer
	buf  []byte
	text []byte
	err  error
	// windows is set while a sample is added that is too long to be read whole.
	windows *windowReader
}

// Reset readies the encoder for another output, keeping its memory.
func (e *Encoder) Reset(out io.Writer) { e.out, e.buf, e.err = out, e.buf[:0], nil }

// Buffered returns the number of bytes not yet written.
func (e *Encoder) Buffered() int { return len(e.buf) }

// Flush writes what is buffered, and returns the first failure so far.
func (e *Encoder) Flush() error {
	if e.err == nil {
		_, e.err = e.out.Write(e.buf)
	}
	e.buf = e.buf[:0]
	return e.err
}

func (e *Encoder) spill() {
	if len(e.buf) >= spillSize && e.out != nil {
		_ = e.Flush()
	}
}

// Raw adds text that is JSON already.
func (e *Encoder) Raw(json string) { e.buf = append(e.buf, json...) }

// Int adds a number.
func (e *Encoder) Int(n int64) {
	const split = 100_000
	if n < 0 || n >= split*spelledIDs {
		e.buf = strconv.AppendInt(e.buf, n, 10)
	} else if table := spellings(); n < spelledIDs {
		e.digits(table[n], table[n]>>56-1)
	} else {
		e.digits(table[n/split], table[n/split]>>56-1)
		e.digits(table[split+n%split]>>8, 5) // The leading 1 keeps the zeros after it, and is dropped.
	}
}

// digits adds the first n bytes of a spelling.
func (e *Encoder) digits(spelling, n uint64) {
	e.buf = binary.LittleEndian.AppendUint64(e.buf, spelling)[:uint64(len(e.buf))+n]
}

// String adds a quoted string, with U+FFFD for what is not UTF-8.
func (e *Encoder) String(s string) { e.quote([]byte(strings.ToValidUTF8(s, "\uFFFD"))) }

func (e *Encoder) quote(text []byte) {
	e.buf = append(appendEscaped(append(e.buf, '"'), text), '"')
}

// escapes has the spelling of each byte that may not stand in a JSON string.
var escapes = func() (table [256]string) {
	for c := range 0x20 {
		table[c] = fmt.Sprintf(`\u%04x`, c)
	}
	table['"'], table['\\'], table['\n'], table['\r'], table['\t'] = `\"`, `\\`, `\n`, `\r`, `\t`
	return table
}()

// appendEscaped appends valid UTF-8 as the inside of a JSON string.
func appendEscaped(dst, text []byte) []byte {
	plain := 0
	for i, c := range text {
		if escape := escapes[c]; escape != "" {
			dst, plain = append(append(dst, text[plain:i]...), escape...), i+1
		}
	}
	return append(dst, text[plain:]...)
}

// IDs adds a list of numbers. Unsigned is for ids that were stored as uint64.
func (e *Encoder) IDs(ids []int64, unsigned bool) {
	e.Raw("[")
	e.numbers(ids, unsigned)
	e.Raw("]")
}

// numbers adds the members of a list.
func (e *Encoder) numbers(ids []int64, unsigned bool) {
	const chunk = 4096
	for ; len(ids) > chunk; ids = ids[chunk:] {
		e.buf = appendIDs(e.buf, ids[:chunk], unsigned)
		e.spill()
	}
	if len(ids) > 0 {
		e.buf = appendIDs(e.buf, ids, unsigned)
		e.buf = e.buf[:len(e.buf)-len(",")]
	}
}

// spelledIDs covers the largest vocabularies in use.
const spelledIDs = 1 << 18

// spellings holds each id's digits and a comma, with their length in the top byte.
var spellings = sync.OnceValue(func() *[spelledIDs]uint64 {
	var table [spelledIDs]uint64
	for id := range table {
		lastDigit := uint64('0'+id%10) | ','<<8
		if id < 10 {
			table[id] = lastDigit | 2<<56
			continue
		}
		leading := table[id/10]
		nDigits := leading>>56 - 1
		table[id] = leading&(1<<(8*nDigits)-1) | lastDigit<<(8*nDigits) | (nDigits+2)<<56
	}
	return &table
})

// appendIDs appends each id and a comma.
func appendIDs[T int32 | int64](dst []byte, ids []T, unsigned bool) []byte {
	const longest = len("-9223372036854775808,")
	table, n := spellings(), uint64(len(dst))
	dst = slices.Grow(dst, longest*len(ids))
	dst = dst[:cap(dst)]
	for len(ids) > 0 {
		if len(ids) < 4 || uint64(ids[0]|ids[1]|ids[2]|ids[3]) >= spelledIDs {
			if id := uint64(ids[0]); id < spelledIDs {
				binary.LittleEndian.PutUint64(dst[n:], table[id])
				n += table[id] >> 56
			} else {
				n = uint64(len(appendID(dst[:n], int64(ids[0]), unsigned)))
			}
			ids = ids[1:]
			continue
		}
		// Four at a time, with masks that spare the compiler its bounds checks.
		const mask = spelledIDs - 1
		a, b, c, d := table[ids[0]&mask], table[ids[1]&mask], table[ids[2]&mask], table[ids[3]&mask]
		out, at := (*[40]byte)(dst[n:]), a>>56
		binary.LittleEndian.PutUint64(out[:], a)
		binary.LittleEndian.PutUint64(out[at&31:][:8], b)
		at += b >> 56
		binary.LittleEndian.PutUint64(out[at&31:][:8], c)
		at += c >> 56
		binary.LittleEndian.PutUint64(out[at&31:][:8], d)
		n, ids = n+at+d>>56, ids[4:]
	}
	return dst[:n]
}

func appendID(dst []byte, id int64, unsigned bool) []byte {
	if id == dataset.IgnoredLabel && !unsigned {
		return append(dst, "-100,"...) // Most labels are, and this is several times faster.
	} else if unsigned {
		return append(strconv.AppendUint(dst, uint64(id), 10), ',')
	}
	return append(strconv.AppendInt(dst, id, 10), ',')
}
