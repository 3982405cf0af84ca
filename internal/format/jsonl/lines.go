package jsonl

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"laltweb/internal/format/jsonvalue"
	"laltweb/internal/format/rowwise"
)

// longLine is the length past which a line is held only if it starts like an object.
const longLine = 1 << 20

var errLongLine = fmt.Errorf("it is longer than the limit of %d bytes", rowwise.MaxRow)

// A lineReader yields the lines that start in a stretch of a file.
type lineReader struct {
	content rowwise.Content
	// next is where the next line starts, and end where the stretch does.
	next, end int64
	// window is the bytes from next on that have been read, and lies in buffer.
	window, buffer []byte
	// stopped is io.EOF once the window reaches the file's end, or why no more can be read.
	stopped error
}

// A line lacks its line feed.
type line struct {
	text   []byte
	offset int64
	// err is set in place of the text of a line that was not worth holding.
	err error
	// unended is set for a last line that has no line feed.
	unended bool
}

var buffers = sync.Pool{New: func() any { return new([]byte) }}

// eachLine calls visit with each line that starts from one byte up to another,
// until it returns false. Unless the file goes on, it returns io.EOF or why not.
func eachLine(content rowwise.Content, from, to int64, visit func(line) bool) error {
	buffer := buffers.Get().(*[]byte)
	r := lineReader{content: content, next: max(from-1, 0), end: to, buffer: *buffer}
	defer func() {
		if *buffer = r.buffer; cap(r.buffer) <= 4*content.ReadSize() {
			buffers.Put(buffer)
		}
	}()
	if from > 0 {
		r.skipLine(to)
	}
	for r.next < to {
		next, ok := r.line()
		if !ok {
			return r.stopped
		} else if !visit(next) {
			break
		}
	}
	return nil
}

func (r *lineReader) line() (next line, ok bool) {
	if len(r.window) < len(byteOrderMark) {
		r.fill()
	}
	if bytes.HasPrefix(r.window, []byte(byteOrderMark)) { // Files that were joined with cat have one each.
		r.advance(len(byteOrderMark))
	}
	next.offset = r.next
	for searched := 0; ; r.fill() {
		if i := bytes.IndexByte(r.window[searched:], '\n'); i >= 0 {
			next.text = r.window[:searched+i]
			r.advance(searched + i + 1)
			return next, true
		}
		switch searched = len(r.window); {
		case searched > longLine && !bytes.HasPrefix(bytes.TrimSpace(r.window[:longLine]), []byte("{")):
			next.err = errNotObject
			r.skipLine(r.end)
			return next, true
		case searched > rowwise.MaxRow:
			next.err = errLongLine
			r.skipLine(r.end)
			return next, true
		case r.stopped != nil:
			// The last line needs no line feed, but one that damage ends is not whole.
			next.text, next.unended = r.window, true
			r.advance(searched)
			return next, searched > 0 && errors.Is(r.stopped, io.EOF)
		}
	}
}

// skipLine moves past the next line feed, or to limit if that comes first.
func (r *lineReader) skipLine(limit int64) {
	for ; r.next < limit; r.fill() {
		if i := bytes.IndexByte(r.window, '\n'); i >= 0 {
			r.advance(i + 1)
			return
		}
		if r.advance(len(r.window)); r.stopped != nil {
			return
		}
	}
}

func (r *lineReader) advance(n int) { r.window, r.next = r.window[n:], r.next+int64(n) }

// fill reads on. Past the stretch it reads little at first, as the next stretch has those bytes too.
func (r *lineReader) fill() {
	const overrun = 16 << 10
	if r.stopped != nil {
		return
	}
	held := len(r.window)
	offset := r.next + int64(held)
	size := max(int(min(int64(r.content.ReadSize()), r.end-offset+overrun)), overrun, held/2)
	r.buffer = slices.Grow(append(r.buffer[:0], r.window...), size)
	n, err := r.content.ReadAt(r.buffer[held:held+size], offset)
	r.window, r.stopped = r.buffer[:held+n], err
}

func (l line) isBlank() bool { return l.err == nil && len(bytes.Trim(l.text, " \t\r")) == 0 }

// parse checks that the line is a JSON object.
func (l line) parse(parser *jsonvalue.Parser, known *jsonvalue.Type) error {
	if l.err != nil {
		return l.err
	}
	value, err := parser.Parse(l.text, known)
	if err == nil && value.Kind != jsonvalue.Object {
		return errNotObject
	}
	return err
}
