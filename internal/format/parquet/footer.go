package parquet

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"

	"github.com/apache/arrow-go/v18/arrow"
	pq "github.com/parquet-go/parquet-go/format"

	"laltweb/internal/dataset"
	arrowformat "laltweb/internal/format/arrow"
	"laltweb/internal/format/columnar"
	"laltweb/internal/pool"
	"laltweb/internal/storage"
)

const (
	maxFooterSize = 128 << 20
	// tailGuess covers most footers, so that a remote one takes a single request.
	tailGuess   = 64 << 10
	trailerSize = int64(4 + len(magic))
	// arrowSchemaKey names the Arrow schema that pyarrow and Polars store, in base64.
	arrowSchemaKey = "ARROW:schema"
)

// A footer is what a file says of itself.
type footer struct {
	*pq.FileMetaData
	columns []*node
	schema  *arrow.Schema
	fields  []dataset.Field
	size    int
}

// Size implements [pagecache.Page].
func (f *footer) Size() int { return f.size }

// describe fills in the columns. An Arrow writer's own schema, if it is intact, refines their types.
func (f *footer) describe() error {
	var hints []arrow.Field
	pairs := map[string]string{}
	for _, pair := range f.KeyValueMetadata {
		if pair.Key != arrowSchemaKey {
			pairs[pair.Key] = pair.Value
		} else if message, err := base64.StdEncoding.DecodeString(pair.Value); err == nil {
			if schema, err := arrowformat.ParseSchema(message); err == nil {
				hints = schema.Fields()
				maps.Copy(pairs, schema.Metadata().ToMap())
			}
		}
	}
	if pool.Recover(func() error { f.columns = parseSchema(f.Schema, hints); return nil }) != nil {
		return errBadSchema
	}
	var fields []arrow.Field
	for _, column := range f.columns {
		described := columnar.Describe(column.Field)
		if column.isJSON {
			described.Type = "json"
		}
		fields, f.fields = append(fields, column.Field), append(f.fields, described)
	}
	metadata := arrow.MetadataFrom(pairs)
	f.schema = arrow.NewSchema(fields, &metadata)
	return nil
}

func readFooter(file *storage.File) (*footer, error) {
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
	f := &footer{FileMetaData: &pq.FileMetaData{}, size: 8 * len(data)}
	if _, err := unmarshal(data, f.FileMetaData); err != nil {
		return nil, fmt.Errorf("the Parquet footer is corrupt: %w", err)
	}
	return f, f.describe()
}
