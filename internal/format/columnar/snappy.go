package columnar

import (
	"cmp"
	"encoding/binary"
	"sync"

	"github.com/klauspost/compress/snappy"

	"laltweb/internal/tensor"
)

// A Snappy block is its length as a varint, then elements. The low two bits of
// an element's first byte give its kind, and the other six are n:
//
//	0  n+1 literal bytes; from 60 on, that n is in the next n-59 bytes
//	1  a copy of 4+(n&7) bytes from 256*(n>>3) + the next byte back
//	2  a copy of n+1 bytes from as far back as the next 2 bytes say
//	3  the same with 4 bytes
//
// The libraries decode whole blocks only, and indexing needs just the first
// hundredth or so of each.

// snappyElement parses the element that starts src. Back is 0 for a literal,
// whose bytes are counted in size. Size is 0 if the element is malformed.
func snappyElement(src []byte) (size, length, back int) {
	head := src
	if len(head) < 5 {
		head = make([]byte, 5)
		copy(head, src)
	}
	n, rest := int(head[0]>>2), int(binary.LittleEndian.Uint32(head[1:]))
	switch head[0] & 3 {
	case 0:
		if size = 1; n >= 60 {
			size, n = n-58, rest&(1<<(8*(n-59))-1)
		}
		size, length = size+n+1, n+1
	case 1:
		size, length, back = 2, 4+n&7, n>>3<<8|rest&0xff
	case 2:
		size, length, back = 3, n+1, rest&0xffff
	case 3:
		size, length, back = 5, n+1, rest
	}
	if size > len(src) || back == 0 && head[0]&3 != 0 {
		return 0, 0, 0
	}
	return size, length, back
}

// snappyPrefix goes on decoding src from byte at, until out has n bytes or more.
func snappyPrefix(out, src []byte, at, n int) ([]byte, int, error) {
	if at == 0 {
		if _, at = binary.Uvarint(src); at <= 0 {
			return nil, 0, snappy.ErrCorrupt
		}
	}
	for len(out) < n {
		size, length, back := snappyElement(src[at:])
		if size == 0 || back > len(out) {
			return nil, 0, snappy.ErrCorrupt
		}
		if at += size; back == 0 {
			out = append(out, src[at-length:at]...)
			continue
		}
		for ; length > 0; length -= back {
			out = append(out, out[len(out)-back:][:min(length, back)]...)
		}
	}
	return out, at, nil
}

var snappyBlocks = sync.Pool{New: func() any { return new([]byte) }}

// decodeSnappySlab gives the library the slab's elements as a block of their own.
func (l *LargePage) decodeSnappySlab(slab []byte, number int64) error {
	start, end, err := l.findSnappySlab(number)
	if err != nil {
		return err
	}
	buffer := snappyBlocks.Get().(*[]byte)
	defer snappyBlocks.Put(buffer)
	*buffer = tensor.Resize(*buffer, binary.MaxVarintLen64+int(end-start))
	prefix := binary.PutUvarint(*buffer, uint64(len(slab)))
	block := (*buffer)[:prefix+int(end-start)]
	if err := l.file.ReadFull(block[prefix:], l.page.Offset+start); err != nil {
		return err
	}
	_, err = snappy.Decode(slab, block)
	return err
}

// findSnappySlab returns a slab's stored bytes, having stepped over the elements of those before it.
func (l *LargePage) findSnappySlab(number int64) (start, end int64, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.snappyStarts == nil {
		l.snappyStarts = []int64{int64(len(binary.AppendUvarint(nil, uint64(l.page.Size))))}
	}
	cursor := Cursor{File: l.file, End: l.page.Offset + l.page.Stored}
	for known := int64(len(l.snappyStarts)) - 1; known <= number && !l.notInSlabs && err == nil; known++ {
		at, size := l.snappyStarts[known], min(slabSize, l.page.Size-known*slabSize)
		err = cursor.View(l.page.Offset+at, min(2*slabSize, l.page.Stored-at), func(stored []byte) error {
			length, ok := snappyStoredLength(stored, int(size))
			if l.notInSlabs = !ok; ok {
				l.snappyStarts = append(l.snappyStarts, at+int64(length))
			}
			return nil
		})
	}
	if int64(len(l.snappyStarts)) <= number+1 {
		return 0, 0, cmp.Or(err, errNotInSlabs)
	}
	return l.snappyStarts[number], l.snappyStarts[number+1], nil
}

// snappyStoredLength returns the bytes of src that decode to exactly n bytes, if there are such and they need none before them.
func snappyStoredLength(src []byte, n int) (at int, ok bool) {
	for out := 0; out != n; {
		size, length, back := snappyElement(src[at:])
		if size == 0 || back > out || length > n-out {
			return 0, false
		}
		at, out = at+size, out+length
	}
	return at, true
}
