package arrow

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow/ipc"

	"laltweb/internal/format/columnar"
	"laltweb/internal/pool"
	"laltweb/internal/storage"
)

const (
	maxMetadataSize = 64 << 20
	// Writers pad the file's magic to a multiple of 8 bytes, and at most to this.
	maxAlignment = 64
	trailerSize  = int64(4 + len(fileMagic))
)

var errEnd = errors.New("there is no message")

// A stream walks the messages of a file. Its cursor ends where the footer starts.
type stream struct {
	cursor columnar.Cursor
	offset int64
	// closed is set by the end-of-stream marker, or by the footer that a framed stream needs instead.
	framed, closed bool
	message        message
}

func openStream(file *storage.File, framed bool) (*stream, error) {
	s := &stream{cursor: columnar.Cursor{File: file, End: file.Size()}, framed: framed}
	if !framed {
		return s, nil
	}
	if err := file.Holds(0, 8+trailerSize); err != nil {
		return nil, fmt.Errorf("the file is cut inside its header: %w", err)
	}
	var trailer [trailerSize]byte
	if err := file.ReadFull(trailer[:], file.Size()-trailerSize); err != nil {
		return nil, err
	}
	footer := file.Size() - trailerSize - int64(binary.LittleEndian.Uint32(trailer[:]))
	if string(trailer[4:]) == fileMagic && footer >= 8 {
		s.cursor.End, s.closed = footer, true
	}
	head, err := s.cursor.Read(0, min(maxAlignment, s.cursor.End))
	for s.offset = 8; s.offset+8 <= int64(len(head)) && binary.LittleEndian.Uint64(head[s.offset:]) == 0; {
		s.offset += 8
	}
	return s, err
}

// next returns the next message, which lasts until the cursor is used again, or errEnd.
func (s *stream) next() (*message, error) {
	if s.offset == s.cursor.End {
		return nil, errEnd
	}
	at := s.offset
	word, err := s.take(&at, 4, "prefix")
	if err == nil && string(word) == continuation {
		word, err = s.take(&at, 4, "prefix")
	}
	if err != nil {
		return nil, err
	}
	length := int64(binary.LittleEndian.Uint32(word))
	if length == 0 {
		s.offset, s.closed = at, s.closed || !s.framed
		return nil, errEnd
	}
	if length > maxMetadataSize {
		return nil, fmt.Errorf("it claims %d bytes of metadata, over the limit of %d; the file is corrupt there", length, maxMetadataSize)
	}
	metadata, err := s.take(&at, length, "metadata")
	if err != nil {
		return nil, err
	}
	m := &s.message
	if err := m.parse(metadata); err != nil {
		return nil, err
	}
	if err := s.holds(at, m.bodySize, "body"); err != nil {
		return nil, err
	}
	m.body, s.offset = at, at+m.bodySize
	return m, nil
}

// bareSchema returns a schema that lacks its prefix, and moves past it. It
// starts at a byte, and ends at the first message that the footer lists.
func (s *stream) bareSchema(start int64) (*message, error) {
	size := s.cursor.File.Size() - trailerSize - s.cursor.End
	if size > maxMetadataSize {
		return nil, errCorruptMetadata
	}
	footer, err := s.cursor.Read(s.cursor.End, size)
	if err != nil {
		return nil, err
	}
	s.offset = s.cursor.End
	err = pool.Recover(func() error {
		const wordsInBlock = 3 // The first is the message's offset.
		blocks := rootOf(footer).appendInt64s(nil, footerBatches, wordsInBlock)
		for block := range slices.Chunk(rootOf(footer).appendInt64s(blocks, footerDictionaries, wordsInBlock), wordsInBlock) {
			s.offset = min(s.offset, block[0])
		}
		return nil
	})
	if err != nil || s.offset <= start || s.offset-start > maxMetadataSize {
		return nil, errCorruptMetadata
	}
	metadata, err := s.cursor.Read(start, s.offset-start)
	if err != nil {
		return nil, err
	}
	return &s.message, s.message.parse(metadata)
}

// take reads a part of a message and moves past it.
func (s *stream) take(at *int64, length int64, part string) ([]byte, error) {
	if err := s.holds(*at, length, part); err != nil {
		return nil, err
	}
	*at += length
	return s.cursor.Read(*at-length, length)
}

func (s *stream) holds(at, length int64, part string) error {
	if present := s.cursor.End - at; length < 0 || length > present {
		return fmt.Errorf("its %s needs %d bytes, but %d are present; the file is cut short or corrupt", part, length, present)
	}
	return nil
}

// checkEnd says what is wrong with the way that the stream ended, if anything.
func (s *stream) checkEnd() error {
	missing := "end-of-stream marker"
	if s.framed {
		missing = "footer"
	}
	if !s.closed {
		return fmt.Errorf("the file has no %s after byte %d; it is cut short, or still being written", missing, s.offset)
	}
	if s.framed && s.offset < s.cursor.End {
		return fmt.Errorf("the batches stop at byte %d, but the footer starts at %d; the file is corrupt there", s.offset, s.cursor.End)
	}
	return nil
}

// walk lists the batches and dictionaries up to the end, or up to the damage that it returns.
// It shows each record batch to add, which returns the intact rows so far.
func (s *stream) walk(advance func(bytes int64), add func(batch *message) (rows int64, err error)) (places []place, damage error) {
	for rows := int64(0); ; {
		at := s.offset
		m, err := s.next()
		if err == nil && m.kind == recordBatch {
			rows, err = add(m)
		}
		if m != nil && m.kind != ipc.MessageSchema {
			places = append(places, placeOf(m, at, rows))
		}
		if advance(s.offset - at); errors.Is(err, errEnd) {
			return places, s.checkEnd()
		} else if err != nil {
			return places, fmt.Errorf("the record batch at byte %d: %w", at, err)
		}
	}
}
