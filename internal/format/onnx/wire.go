package onnx

import (
	"fmt"
	"iter"
	"math"

	"google.golang.org/protobuf/encoding/protowire"

	"laltweb/internal/storage"
)

const (
	localWindow  = 4 << 10
	remoteWindow = 256 << 10
	// maxFieldHead is a tag and a value or a length, each a varint.
	maxFieldHead = 20
	maxString    = 64 << 10
)

// An extent is a range of the file.
type extent struct{ start, end int64 }

// A field is one tag and value of a protobuf message.
type field struct {
	number protowire.Number
	kind   protowire.Type
	// tagAt is where the field starts. A number is in value, and bytes in the extent.
	tagAt int64
	value uint64
	extent
}

func (f field) isBytes(number protowire.Number) bool {
	return f.number == number && f.kind == protowire.BytesType
}

// A reader walks protobuf messages without reading the fields that it skips.
// It remembers its first failure, and yields nothing after that.
type reader struct {
	// file is nil when window holds all there is.
	file     *storage.File
	size     int64
	window   []byte
	windowAt int64
	err      error
}

func (r *reader) fail(format string, args ...any) {
	if r.err == nil {
		r.err = fmt.Errorf(format, args...)
	}
}

// need fails unless the file reaches end.
func (r *reader) need(end int64) {
	if end > r.size {
		r.fail("it is cut short: need %d bytes, but it has %d", end, r.size)
	}
}

// bytes returns a range that is valid until the next call.
func (r *reader) bytes(e extent) []byte {
	r.need(e.end)
	if r.err == nil && (e.start < r.windowAt || e.end > r.windowAt+int64(len(r.window))) {
		length := int64(localWindow)
		if r.file.Remote() {
			length = remoteWindow
		}
		r.window, r.windowAt = make([]byte, min(max(length, e.end-e.start), r.size-e.start)), e.start
		r.err = r.file.ReadFull(r.window, e.start)
	}
	if r.err != nil {
		return nil
	}
	return r.window[e.start-r.windowAt : e.end-r.windowAt]
}

// shortBytes is [reader.bytes] for a name or a shape, whose size is bounded.
func (r *reader) shortBytes(e extent) []byte {
	if e.end-e.start > maxString {
		r.fail("the name or shape at offset %d has %d bytes, over the limit of %d", e.start, e.end-e.start, maxString)
	}
	return r.bytes(e)
}

func (r *reader) text(f field) string { return string(r.shortBytes(f.extent)) }

// fields yields those of a message. One may reach past the end of a file that
// was cut, so that what lies before the cut can still be found.
func (r *reader) fields(message extent) iter.Seq[field] {
	return func(yield func(field) bool) {
		for at := message.start; at < message.end && r.err == nil; {
			f := r.field(at, message)
			if r.err != nil || !yield(f) {
				return
			}
			at = f.end
		}
		r.need(message.end)
	}
}

func (r *reader) field(at int64, message extent) field {
	if at >= r.size {
		r.need(message.end)
		return field{}
	}
	head := r.bytes(extent{at, at + min(maxFieldHead, r.size-at, message.end-at)})
	f := field{tagAt: at}
	tagSize, valueSize := 0, -1
	if f.number, f.kind, tagSize = protowire.ConsumeTag(head); tagSize > 0 {
		f.value, valueSize = consumeNumber(f.kind, head[tagSize:])
	}
	f.start = at + int64(tagSize+valueSize)
	f.end = f.start
	limit := message.end
	if message.start == 0 && r.file != nil {
		limit = math.MaxInt64 // The model's own end is not recorded.
	}
	switch {
	case valueSize < 0 && message.end > r.size && r.size-at < maxFieldHead:
		r.need(message.end)
	case valueSize < 0, f.kind == protowire.BytesType && f.value > uint64(limit-f.start):
		r.fail("there is no valid protobuf field at offset %d", at)
	case f.kind == protowire.BytesType:
		f.end += int64(f.value)
	}
	return f
}

// consumeNumber reads a value, or the length of bytes. n is negative on failure.
func consumeNumber(kind protowire.Type, data []byte) (value uint64, n int) {
	switch kind {
	case protowire.VarintType, protowire.BytesType:
		return protowire.ConsumeVarint(data)
	case protowire.Fixed32Type:
		narrow, n := protowire.ConsumeFixed32(data)
		return uint64(narrow), n
	case protowire.Fixed64Type:
		return protowire.ConsumeFixed64(data)
	default:
		return 0, -1
	}
}

// numbers yields the values of one field of a repeated number, packed or not.
func (r *reader) numbers(f field, kind protowire.Type, read func(extent) []byte) iter.Seq[uint64] {
	return func(yield func(uint64) bool) {
		if f.kind == kind {
			yield(f.value)
			return
		}
		for packed := read(f.extent); len(packed) > 0; {
			value, n := consumeNumber(kind, packed)
			if n < 0 {
				r.fail("a list of numbers ends inside one")
			}
			if n < 0 || !yield(value) {
				return
			}
			packed = packed[n:]
		}
	}
}
