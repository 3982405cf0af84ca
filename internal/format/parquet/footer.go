package parquet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"

	pq "github.com/parquet-go/parquet-go/format"

	"laltweb/internal/format/columnar"
	"laltweb/internal/storage"
)

const (
	maxFooterSize = 128 << 20
	// tailGuess covers most footers, so that a remote one takes a single request.
	tailGuess   = 64 << 10
	trailerSize = int64(4 + len(magic))
)

func readFooter(file *storage.File) (*pq.FileMetaData, error) {
	size := file.Size()
	cursor, guess := columnar.Cursor{File: file, End: size}, min(size, tailGuess)
	tail, err := cursor.Read(size-guess, guess)
	if err != nil {
		return nil, err
	}
	room := size - int64(len(magic)) - trailerSize
	if bytes.HasSuffix(tail, []byte(encryptedMagic)) {
		return nil, errors.New("it is an encrypted Parquet file, which is not supported")
	}
	if room < 0 || !bytes.HasSuffix(tail, []byte(magic)) {
		return nil, fmt.Errorf("the file's %d bytes do not end in a Parquet footer, without which no row can be found; "+
			"it is cut short, still being written, or not Parquet", size)
	}
	length := int64(binary.LittleEndian.Uint32(tail[guess-trailerSize:]))
	if length > min(room, maxFooterSize) {
		return nil, fmt.Errorf("the Parquet footer claims %d bytes, but %d are present and the limit is %d", length, room, maxFooterSize)
	}
	data, err := cursor.Read(size-trailerSize-length, length)
	if err != nil {
		return nil, err
	}
	var footer pq.FileMetaData
	if _, err := unmarshal(data, &footer); err != nil {
		return nil, fmt.Errorf("the Parquet footer is corrupt: %w", err)
	}
	return &footer, nil
}
