package arrow

import (
	"bytes"
	"errors"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"laltweb/internal/dataset"
	"laltweb/internal/format/columnar"
	"laltweb/internal/pool"
	"laltweb/internal/storage"
)

const maxNesting = 64

// A position counts the arrays, the buffers and the string_view arrays that
// precede a column in a record batch. The views' extra buffers are not counted.
type position struct{ nodes, buffers, views int }

type schema struct {
	*arrow.Schema
	fields []dataset.Field
	// starts has each column's position, and then the totals.
	starts []position
	// dictionaries has the id of each dictionary-encoded array's dictionary, by its type.
	dictionaries map[*arrow.DictionaryType]int64
	// after is the stream as it was at the schema's end, without its cursor's memory.
	after stream
	size  int
}

// Size implements [pagecache.Page].
func (s *schema) Size() int { return s.size }

// rest returns the stream from the schema's end on.
func (s *schema) rest(file *storage.File) *stream {
	return &stream{cursor: columnar.Cursor{File: file, End: s.after.cursor.End}, offset: s.after.offset, framed: s.after.framed, closed: s.after.closed}
}

func (s *stream) readSchema() (*schema, error) {
	start := s.offset
	m, err := s.next()
	if err != nil && s.framed && s.closed && !storage.IsReadError(err) {
		if bare, bareErr := s.bareSchema(start); bareErr == nil || storage.IsReadError(bareErr) {
			m, err = bare, bareErr
		}
	}
	if err != nil {
		return nil, err
	}
	parsed := &schema{starts: []position{{}}, dictionaries: map[*arrow.DictionaryType]int64{}, size: 8 * len(m.metadata)}
	parsed.after = stream{cursor: columnar.Cursor{End: s.cursor.End}, offset: s.offset, framed: s.framed, closed: s.closed}
	var ids []int64
	if parsed.Schema, ids, err = parseSchema(m.metadata); err != nil {
		return nil, err
	}
	var next position
	for _, field := range parsed.Fields() {
		next.pass(field.Type, m.version)
		parsed.fields, parsed.starts = append(parsed.fields, columnar.Describe(field)), append(parsed.starts, next)
		ids = parsed.nameDictionaries(field.Type, ids)
	}
	return parsed, nil
}

// nameDictionaries gives the dictionary types in t their ids, depth first, and returns the ids that are left.
func (s *schema) nameDictionaries(t arrow.DataType, ids []int64) []int64 {
	t = columnar.StorageOf(t)
	if dictionary, ok := t.(*arrow.DictionaryType); ok && len(ids) > 0 {
		s.dictionaries[dictionary], ids, t = ids[0], ids[1:], dictionary.ValueType
	}
	if nested, ok := t.(arrow.NestedType); ok {
		for _, child := range nested.Fields() {
			ids = s.nameDictionaries(child.Type, ids)
		}
	}
	return ids
}

// ParseSchema reads a schema message with its prefix, as Parquet's ARROW:schema holds one.
func ParseSchema(data []byte) (*arrow.Schema, error) {
	data = bytes.TrimPrefix(data, []byte(continuation))
	schema, _, err := parseSchema(data[min(4, len(data)):])
	return schema, err
}

// parseSchema returns a message's schema, and the ids of its dictionaries, depth first.
func parseSchema(metadata []byte) (schema *arrow.Schema, dictionaries []int64, err error) {
	if pool.Recover(func() (err error) { dictionaries, err = verifySchema(metadata); return err }) != nil {
		return nil, nil, errCorruptMetadata
	}
	r, err := ipc.NewReaderFromMessageReader(oneMessage(metadata), ipc.WithEnsureNativeEndian(false))
	if err != nil {
		return nil, nil, err
	}
	defer r.Release()
	if !r.Schema().IsNativeEndian() {
		return nil, nil, errors.New("the data is big-endian, which is not supported")
	}
	return r.Schema(), dictionaries, nil
}

// oneMessage gives arrow-go a message that has no body.
type oneMessage []byte

func (m oneMessage) Message() (*ipc.Message, error) {
	return ipc.NewMessage(memory.NewBufferBytes(m), memory.NewBufferBytes(nil)), nil
}
func (oneMessage) Retain()  {}
func (oneMessage) Release() {}

// verifySchema fails, or panics, unless a schema is about as large as its
// bytes. arrow-go allocates whatever a vector claims, and follows cycles.
// It also keeps the dictionaries' ids to itself, so they are collected here.
func verifySchema(metadata []byte) (dictionaries []int64, err error) {
	budget := 8 * len(metadata)
	spend := func(t object, texts ...int) {
		for _, field := range texts {
			text, _ := t.vector(field, 1)
			budget -= len(text) + 32
		}
		if budget < 0 {
			panic(errCorruptMetadata)
		}
	}
	var verify func(t object, children, pairs, depth int)
	verify = func(t object, children, pairs, depth int) {
		if depth > maxNesting {
			panic(errCorruptMetadata)
		}
		t.eachChild(pairs, func(pair object) { spend(pair, pairKey, pairValue) })
		t.eachChild(children, func(field object) {
			spend(field, fieldName)
			if encoding, ok := field.child(fieldDictionary); ok {
				dictionaries = append(dictionaries, encoding.GetInt64Slot(slot(dictionaryID), 0))
			}
			verify(field, fieldChildren, fieldMetadata, depth+1)
		})
	}
	root, ok := rootOf(metadata).child(messageHeader)
	if !ok {
		return nil, errCorruptMetadata
	}
	verify(root, schemaFields, schemaMetadata, 0)
	return dictionaries, nil
}

// pass moves past an array of the given type, and its children.
func (p *position) pass(t arrow.DataType, version ipc.MetadataVersion) {
	t = columnar.StorageOf(t)
	p.enter(t, version)
	if nested, ok := t.(arrow.NestedType); ok {
		for _, child := range nested.Fields() {
			p.pass(child.Type, version)
		}
	}
}

// enter moves past an array's own buffers, to its first child.
func (p *position) enter(t arrow.DataType, version ipc.MetadataVersion) {
	p.nodes++
	for _, buffer := range t.Layout().Buffers {
		if buffer.Kind != arrow.KindAlwaysNull {
			p.buffers++
		}
	}
	if t.Layout().VariadicSpec != nil {
		p.views++
	}
	if hasUnusedBitmap(t, version) {
		p.buffers++
	}
}

// hasUnusedBitmap reports whether an array is from the time when all but null ones had a validity bitmap.
func hasUnusedBitmap(t arrow.DataType, version ipc.MetadataVersion) bool {
	return version < ipc.MetadataV5 && (arrow.IsUnion(t.ID()) || t.ID() == arrow.RUN_END_ENCODED)
}
