package storage

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"slices"
	"sync"

	"github.com/zeebo/xxh3"

	"laltweb/internal/budget"
	"laltweb/internal/pool"
)

const (
	// A remote read has to be worth a round trip.
	localPackedRead  = 64 << 10
	remotePackedRead = 4 << 20
	// decoderBytes is about what a decoder takes, with a usual window and its buffers.
	decoderBytes = 16 << 20
)

// UnpackAtOnce returns how many files can be read through, side by side, without any being decoded
// twice. It bounds the decoders that wait, with their windows, to go on where they stopped.
func UnpackAtOnce() int {
	return max(min(pool.Workers()+2, int(budget.Pages.Limit()/decoderBytes)), 2)
}

// A Decoder turns a file's bytes into others that can only be had in order, as gzip does.
type Decoder func(packed io.Reader) (io.Reader, error)

// Unpacked gives random access to a decoded file. What has been decoded is kept
// in the store's scratch file. What is not there is decoded again, from the start if need be.
type Unpacked struct {
	*unpacking
	file   *File
	decode Decoder
	id     xxh3.Uint128
	// decoding makes readers that miss together share one stream.
	decoding sync.Mutex
	// end is set once a stream has come to the last block.
	end       error
	lastBlock int64
}

// unpacking is what a store's unpacked files share.
type unpacking struct {
	scratch *scratch

	mu sync.Mutex
	// idle is in order of last use.
	idle []*stream
}

// A stream is a decoder that has come as far as block next.
type stream struct {
	next   blockKey
	reader io.Reader
	packed *packedReader
	block  []byte
}

// Unpack returns the file as decode presents it. A file must always be given the same decoder.
func (f *File) Unpack(decode Decoder) *Unpacked {
	return &Unpacked{unpacking: &f.folder.snapshot.store.unpacking, file: f, decode: decode, id: xxh3.HashString128(f.Path() + f.Identity())}
}

// ReadAt implements [io.ReaderAt]. An error other than [io.EOF] or a [ReadError] is damage in the file.
func (u *Unpacked) ReadAt(dst []byte, offset int64) (filled int, err error) {
	for filled < len(dst) {
		at := offset + int64(filled)
		n, end := u.readBlock(blockKey{u.id, at / blockSize}, dst[filled:], int(at%blockSize))
		if filled += n; end != nil && filled < len(dst) {
			return filled, end
		}
	}
	return filled, nil
}

// ReadFull is [File.ReadFull].
func (u *Unpacked) ReadFull(dst []byte, offset int64) error {
	_, err := u.ReadAt(dst, offset)
	return err
}

// Gather is [File.Gather].
func (u *Unpacked) Gather(ranges []Range) error {
	// Out of order, a file that is larger than the scratch file would be decoded once for each range.
	for _, r := range slices.SortedFunc(slices.Values(ranges), func(a, b Range) int { return cmp.Compare(a.Offset, b.Offset) }) {
		if err := u.ReadFull(r.Dst, r.Offset); err != nil {
			return err
		}
	}
	return nil
}

func (u *Unpacked) readBlock(key blockKey, dst []byte, offset int) (n int, end error) {
	if n, found, end := u.scratch.read(key, dst, offset); found {
		return n, end
	}
	u.decoding.Lock()
	defer u.decoding.Unlock()
	if n, found, end := u.scratch.read(key, dst, offset); found {
		return n, end
	}
	if u.end != nil && key.number > u.lastBlock {
		return 0, u.end
	}
	release, err := budget.Pages.Reserve(u.file.folder.snapshot.ctx, decoderBytes)
	if err != nil {
		return 0, u.file.named(err)
	}
	defer release()
	s := u.takeStream(key)
	for end == nil && s.next.number <= key.number {
		if end = s.advance(u.decode); s.packed.failure != nil {
			return 0, s.packed.failure // It says nothing of the content, so it is not kept.
		}
		u.scratch.write(s.next, s.block, end)
		if s.next == key {
			n = copy(dst, s.block[min(offset, len(s.block)):])
		}
		s.next.number++
	}
	if end == nil {
		u.keepStream(s)
	} else {
		u.end, u.lastBlock = end, s.next.number-1
	}
	return n, end
}

// advance decodes a block. If that is the last, it returns why.
func (s *stream) advance(decode Decoder) (end error) {
	if s.reader == nil {
		size := int64(localPackedRead)
		if s.packed.file.Remote() {
			size = remotePackedRead
		}
		if s.reader, end = decode(bufio.NewReaderSize(s.packed, int(min(size, s.packed.file.Size())))); end != nil {
			return end
		}
	}
	// io.ReadFull would not tell a short last block from a decoder's own ErrUnexpectedEOF.
	for s.block = s.block[:0]; len(s.block) < blockSize && end == nil; {
		s.block = slices.Grow(s.block, min(blockSize-len(s.block), max(len(s.block), 4<<10)))
		var n int
		n, end = s.reader.Read(s.block[len(s.block):min(cap(s.block), blockSize)])
		s.block = s.block[:len(s.block)+n]
	}
	return end
}

// takeStream returns the idle stream that is nearest before a block, or a new one.
func (u *Unpacked) takeStream(key blockKey) *stream {
	u.mu.Lock()
	defer u.mu.Unlock()
	best := &stream{next: blockKey{file: key.file}, packed: &packedReader{}}
	for _, s := range u.idle {
		if s.next.file == key.file && best.next.number < s.next.number && s.next.number <= key.number {
			best = s
		}
	}
	u.idle = slices.DeleteFunc(u.idle, func(s *stream) bool { return s == best })
	best.packed.file = u.file
	return best
}

func (u *Unpacked) keepStream(s *stream) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if len(u.idle) >= UnpackAtOnce() {
		u.idle = slices.Delete(u.idle, 0, 1)
	}
	u.idle = append(u.idle, s)
}

// A packedReader reads a file in order. It notes a failure, which a decoder might report as damage.
type packedReader struct {
	file    *File
	offset  int64
	failure error
}

func (r *packedReader) Read(dst []byte) (int, error) {
	// Reads start small, for a caller that wants only the first rows.
	n, err := r.file.ReadAt(dst[:min(int64(len(dst)), max(blockSize, 4*r.offset))], r.offset)
	if r.offset += int64(n); err != nil && !errors.Is(err, io.EOF) {
		r.failure = err
	}
	return n, err
}
