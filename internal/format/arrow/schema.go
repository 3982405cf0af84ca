package arrow

import (
	"errors"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"laltweb/internal/format/columnar"
	"laltweb/internal/pool"
	"laltweb/internal/tensor"
)

const maxNesting = 64

var dtypes = map[arrow.Type]tensor.DType{
	arrow.BOOL: tensor.Bool, arrow.UINT8: tensor.Uint8, arrow.INT8: tensor.Int8,
	arrow.UINT16: tensor.Uint16, arrow.INT16: tensor.Int16, arrow.UINT32: tensor.Uint32, arrow.INT32: tensor.Int32,
	arrow.UINT64: tensor.Uint64, arrow.INT64: tensor.Int64,
	arrow.FLOAT16: tensor.Float16, arrow.FLOAT32: tensor.Float32, arrow.FLOAT64: tensor.Float64,
}

// A position counts the arrays, the buffers and the string_view arrays that
// precede a column in a record batch. The views' extra buffers are not counted.
type position struct{ nodes, buffers, views int }

type schema struct {
	fields []columnar.Field
	types  []arrow.DataType
	// starts has each column's position, and then the totals.
	starts []position
}

func (s *stream) readSchema() (*schema, error) {
	m, err := s.next()
	if err != nil {
		return nil, err
	}
	if pool.Recover(func() error { return verifySchema(m.metadata) }) != nil {
		return nil, errCorruptMetadata
	}
	r, err := ipc.NewReaderFromMessageReader(oneMessage(m.metadata), ipc.WithEnsureNativeEndian(false))
	if err != nil {
		return nil, err
	}
	defer r.Release()
	if !r.Schema().IsNativeEndian() {
		return nil, errors.New("the data is big-endian, which is not supported")
	}
	parsed := &schema{starts: []position{{}}}
	var next position
	for _, field := range r.Schema().Fields() {
		next.pass(field.Type, m.version)
		parsed.fields = append(parsed.fields, describe(field))
		parsed.types = append(parsed.types, storageOf(field.Type))
		parsed.starts = append(parsed.starts, next)
	}
	return parsed, nil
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
func verifySchema(metadata []byte) error {
	budget := 8 * len(metadata)
	spend := func(t table, texts ...int) {
		for _, field := range texts {
			text, _ := t.vector(field, 1)
			budget -= len(text) + 32
		}
		if budget < 0 {
			panic(errCorruptMetadata)
		}
	}
	var verify func(t table, children, pairs, depth int)
	verify = func(t table, children, pairs, depth int) {
		if depth > maxNesting {
			panic(errCorruptMetadata)
		}
		t.eachChild(pairs, func(pair table) { spend(pair, pairKey, pairValue) })
		t.eachChild(children, func(field table) {
			spend(field, fieldName)
			verify(field, fieldChildren, fieldMetadata, depth+1)
		})
	}
	root, ok := rootOf(metadata).child(messageHeader)
	if !ok {
		return errCorruptMetadata
	}
	verify(root, schemaFields, schemaMetadata, 0)
	return nil
}

func storageOf(t arrow.DataType) arrow.DataType {
	if extension, ok := t.(arrow.ExtensionType); ok {
		return extension.StorageType()
	}
	return t
}

func describe(field arrow.Field) columnar.Field {
	described := columnar.Field{Name: field.Name}
	t := storageOf(field.Type)
	for list, ok := t.(arrow.ListLikeType); ok && t.ID() != arrow.MAP; list, ok = t.(arrow.ListLikeType) {
		t = storageOf(list.Elem())
		described.Depth++
	}
	described.DType = dtypes[t.ID()]
	if dictionary, ok := t.(*arrow.DictionaryType); ok {
		t = dictionary.ValueType
	}
	binary, ok := t.(arrow.BinaryDataType)
	described.Text = ok && binary.IsUtf8()
	return described
}

// pass moves past an array of the given type, and its children.
func (p *position) pass(t arrow.DataType, version ipc.MetadataVersion) {
	t = storageOf(t)
	p.nodes++
	for _, buffer := range t.Layout().Buffers {
		if buffer.Kind != arrow.KindAlwaysNull {
			p.buffers++
		}
	}
	if t.Layout().VariadicSpec != nil {
		p.views++
	}
	if version < ipc.MetadataV5 && (arrow.IsUnion(t.ID()) || t.ID() == arrow.RUN_END_ENCODED) {
		p.buffers++ // Every array but a null one used to have a validity bitmap.
	}
	if nested, ok := t.(arrow.NestedType); ok {
		for _, child := range nested.Fields() {
			p.pass(child.Type, version)
		}
	}
}
