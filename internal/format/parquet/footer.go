package parquet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	pq "github.com/parquet-go/parquet-go/format"

	"laltweb/internal/dataset"
	"laltweb/internal/format/columnar"
	"laltweb/internal/storage"
)

const (
	maxFooterSize = 128 << 20
	// tailGuess covers most footers, so that a remote one takes a single request.
	tailGuess   = 64 << 10
	trailerSize = int64(4 + len(magic))
	maxNesting  = 64
)

var errNesting = errors.New("it is nested in a way that Parquet's never is")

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

// unmarshal decodes the Thrift struct that starts data, and returns its size.
func unmarshal(data []byte, target any) (int64, error) {
	r := &shallowReader{bytesReader: new(thrift.CompactProtocol).NewReaderFromBytes(data).(bytesReader)}
	err := dataset.Contain(func() error { return thrift.NewDecoder(r).Decode(target) })
	return int64(r.BytesRead()), err
}

type bytesReader interface {
	thrift.BytesReader
	Discard(n int) (int, error)
}

// A shallowReader bounds nesting. The decoder recurses into whatever it skips,
// and a stack overflow cannot be recovered from.
type shallowReader struct {
	bytesReader
	// open has, for each level, the structs that have yet to end.
	open []int32
}

func (r *shallowReader) enter(kind thrift.Type, count int32) error {
	if kind == thrift.STRUCT && count > 0 {
		r.open = append(r.open, count)
	}
	if len(r.open) > maxNesting || kind == thrift.MAP || kind == thrift.SET {
		return errNesting
	}
	return nil
}

func (r *shallowReader) ReadField() (thrift.Field, error) {
	field, err := r.bytesReader.ReadField()
	if err != nil {
		return field, err
	}
	if last := len(r.open) - 1; field.Type == thrift.STOP && last >= 0 {
		if r.open[last]--; r.open[last] == 0 {
			r.open = r.open[:last]
		}
	}
	return field, r.enter(field.Type, 1)
}

func (r *shallowReader) ReadList() (thrift.List, error) {
	list, err := r.bytesReader.ReadList()
	if err != nil {
		return list, err
	}
	if list.Type == thrift.LIST {
		return list, errNesting
	}
	return list, r.enter(list.Type, list.Size)
}
