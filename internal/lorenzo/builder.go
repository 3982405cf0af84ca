package lorenzo

import "encoding/binary"

// A Builder encodes values as they arrive. Its zero value is ready to use.
type Builder struct {
	pending   []int64 // less than a tile
	count     int
	tiles     rope
	directory rope
}

// Append adds values to the sequence.
func (b *Builder) Append(values ...int64) {
	b.count += len(values)
	if len(b.pending) > 0 {
		n := min(len(values), tileLen-len(b.pending))
		b.pending, values = append(b.pending, values[:n]...), values[n:]
		if len(b.pending) < tileLen {
			return
		}
		b.encode(b.pending)
		b.pending = b.pending[:0]
	}
	for ; len(values) >= tileLen; values = values[tileLen:] {
		b.encode(values[:tileLen])
	}
	b.pending = append(b.pending, values...)
}

// Finish returns the values appended so far and empties the Builder.
func (b *Builder) Finish() *Sequence {
	if len(b.pending) > 0 {
		b.encode(b.pending)
	}
	data := make([]byte, 0, b.tiles.size+b.directory.size+countSize)
	data = b.tiles.appendTo(data)
	data = b.directory.appendTo(data)
	data = binary.LittleEndian.AppendUint64(data, uint64(b.count))
	s := &Sequence{data: data, directory: data[b.tiles.size : len(data)-countSize], count: b.count}
	*b = Builder{}
	return s
}

func (b *Builder) encode(values []int64) {
	var t tileEncoder
	t.difference(values)
	b.addTile(&t, values[0], t.cheapest())
}

func (b *Builder) addTile(t *tileEncoder, first int64, m mode) {
	e := (*entry)(b.directory.extend(entrySize))
	e.set(first, b.tiles.size, m)
	t.write(b.tiles.extend(t.size(m)), e.widths(), m)
}

// A rope is a byte buffer that grows without moving what it holds, so a long
// sequence leaves no trail of outgrown copies.
type rope struct {
	full [][]byte
	last []byte
	size int
}

const maxPieceSize = 256 << 10

// extend adds n bytes and returns them, followed by a word of scratch space.
func (r *rope) extend(n int) []byte {
	if len(r.last)+n+wordSize > cap(r.last) {
		if len(r.last) > 0 {
			r.full = append(r.full, r.last)
		}
		r.last = make([]byte, 0, max(n+wordSize, min(r.size, maxPieceSize)))
	}
	start := len(r.last)
	r.last = r.last[:start+n]
	r.size += n
	return r.last[start : start+n+wordSize]
}

func (r *rope) appendTo(dst []byte) []byte {
	for _, piece := range r.full {
		dst = append(dst, piece...)
	}
	return append(dst, r.last...)
}
