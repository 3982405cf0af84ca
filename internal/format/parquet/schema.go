package parquet

import (
	"errors"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/parquet-go/parquet-go/deprecated"
	pq "github.com/parquet-go/parquet-go/format"

	"laltweb/internal/format/columnar"
	"laltweb/internal/tensor"
)

var errBadSchema = errors.New("the Parquet footer is corrupt: its schema is not a tree")

// levels are a repetition level and a definition level.
type levels struct{ repetition, definition uint8 }

// A node is a column, or a part of one, as Arrow sees it: a list, a map, a struct or a value.
type node struct {
	arrow.Field
	children []*node
	// leaf is the first below the node, or nil in an empty struct. Its levels give the node's shape.
	leaf *leaf
	// An entry of a leaf starts an element of the node if its repetition is at most
	// slot's and its definition at least slot's. The element is null if the definition is below present.
	slot    levels
	present uint8
	isJSON  bool
}

// A leaf is where a column's values are stored.
type leaf struct {
	// column is its number in each row group.
	column   int
	physical pq.Type
	// stored is int32 for the narrower integers too, and 0 for runs of bytes.
	stored tensor.DType
	// width is the size of a run of bytes, or 0 if each has its own.
	width int
	// depth counts the lists around the values.
	depth uint32
	// The definition level is present for a value. From inList up to that it marks
	// a null in the innermost list, just below inList an empty list, and lower still a null row.
	inList, present uint32
}

// A schemaParser reads a schema, which is a tree in depth-first order. It panics with errBadSchema if it is none.
type schemaParser struct {
	rest   []pq.SchemaElement
	leaves int
}

// A scope is what a node inherits: the highest levels so far, and those of the innermost list's elements.
type scope struct {
	highest, slot levels
	nesting       int
}

func (s scope) repeated() scope {
	s.highest = levels{s.highest.repetition + 1, s.highest.definition + 1}
	s.slot = s.highest
	return s
}

// parseSchema returns the top-level columns. Hints is the schema that an Arrow writer stored, or empty.
func parseSchema(elements []pq.SchemaElement, hints []arrow.Field) []*node {
	p := schemaParser{rest: elements}
	return p.children(p.next(), scope{}, hints)
}

func (p *schemaParser) next() *pq.SchemaElement {
	if len(p.rest) == 0 || p.rest[0].NumChildren.V < 0 {
		panic(errBadSchema)
	}
	element := &p.rest[0]
	p.rest = p.rest[1:]
	return element
}

func (p *schemaParser) children(parent *pq.SchemaElement, s scope, hints []arrow.Field) (nodes []*node) {
	if s.nesting++; s.nesting > maxNesting {
		panic(errBadSchema)
	}
	for i := range int(parent.NumChildren.V) {
		var hint arrow.Field
		if len(hints) == int(parent.NumChildren.V) {
			hint = hints[i]
		}
		n := p.field(p.next(), s, hint.Type)
		if hint.Type != nil && n.Type.ID() == hint.Type.ID() && hint.HasMetadata() {
			n.Metadata = hint.Metadata
		}
		nodes = append(nodes, n)
	}
	return nodes
}

// field reads an element with its repetition. A repeated one that no list wraps is a list all the same.
func (p *schemaParser) field(element *pq.SchemaElement, s scope, hint arrow.DataType) *node {
	switch element.RepetitionType.V {
	case pq.Repeated:
		return newList(element.Name, s, p.value(element, s.repeated(), elementOf(hint)), hint)
	case pq.Optional:
		s.highest.definition++
	}
	n := p.value(element, s, hint)
	n.Nullable = element.RepetitionType.V == pq.Optional
	return n
}

// value reads an element whose own repetition the scope has already.
func (p *schemaParser) value(element *pq.SchemaElement, s scope, hint arrow.DataType) *node {
	n := &node{Field: arrow.Field{Name: element.Name}, slot: s.slot, present: s.highest.definition}
	wraps := element.NumChildren.V == 1 && len(p.rest) > 0 && p.rest[0].RepetitionType.V == pq.Repeated
	switch {
	case element.NumChildren.V == 0 && element.Type.Valid:
		n.leaf = &leaf{column: p.leaves, depth: uint32(s.highest.repetition), inList: uint32(s.slot.definition), present: uint32(n.present)}
		n.Type, n.isJSON = withHint(n.leaf.setType(element), hint), isJSON(element)
		n.Metadata = extensionOf(element, n.Type)
		p.leaves++
		return n
	case wraps && isList(element):
		// The repeated group is a mere wrapper around the element, unless an old writer made it the element itself.
		repeated := p.next()
		if repeated.NumChildren.V != 1 || repeated.Name == "array" || repeated.Name == element.Name+"_tuple" {
			s.nesting++
			return newList(element.Name, s, p.value(repeated, s.repeated(), elementOf(hint)), hint)
		}
		return newList(element.Name, s, p.children(repeated, s.repeated(), fieldsOf(hint))[0], hint)
	case wraps && isMap(element) && p.rest[0].NumChildren.V == 2:
		entries := p.value(p.next(), s.repeated(), elementOf(hint))
		n.Type = arrow.MapOf(entries.children[0].Type, entries.children[1].Type)
		entries.Type = n.Type.(*arrow.MapType).Elem()
		n.children, n.leaf = []*node{entries}, entries.leaf
		return n
	}
	n.children = p.children(element, s, fieldsOf(hint))
	members := make([]arrow.Field, len(n.children))
	for i, child := range n.children {
		if members[i] = child.Field; n.leaf == nil {
			n.leaf = child.leaf
		}
	}
	n.Type = arrow.StructOf(members...)
	return n
}

func newList(name string, s scope, element *node, hint arrow.DataType) *node {
	if s.nesting > maxNesting {
		panic(errBadSchema)
	}
	n := &node{Field: arrow.Field{Name: name}, children: []*node{element}, leaf: element.leaf, slot: s.slot, present: s.highest.definition}
	switch hint := columnar.StorageOf(hint).(type) {
	case *arrow.LargeListType:
		n.Type = arrow.LargeListOfField(element.Field)
	case *arrow.FixedSizeListType:
		n.Type = arrow.FixedSizeListOfField(hint.Len(), element.Field)
	default:
		n.Type = arrow.ListOfField(element.Field)
	}
	return n
}

func fieldsOf(hint arrow.DataType) []arrow.Field {
	if nested, ok := columnar.StorageOf(hint).(arrow.NestedType); ok {
		return nested.Fields()
	}
	return nil
}

func elementOf(hint arrow.DataType) arrow.DataType {
	if fields := fieldsOf(hint); len(fields) == 1 {
		return fields[0].Type
	}
	return nil
}

func isList(element *pq.SchemaElement) bool {
	_, logical := element.LogicalType.Value.(*pq.ListType)
	return logical || isConverted(element, deprecated.List)
}

func isMap(element *pq.SchemaElement) bool {
	_, logical := element.LogicalType.Value.(*pq.MapType)
	return logical || isConverted(element, deprecated.Map) || isConverted(element, deprecated.MapKeyValue)
}

func isJSON(element *pq.SchemaElement) bool {
	_, logical := element.LogicalType.Value.(*pq.JsonType)
	return logical || isConverted(element, deprecated.Json)
}

// extensionOf returns the metadata by which Arrow knows a column of UUIDs or of JSON.
func extensionOf(element *pq.SchemaElement, t arrow.DataType) arrow.Metadata {
	var name string
	if _, isUUID := element.LogicalType.Value.(*pq.UUIDType); isUUID && element.TypeLength.V == columnar.UUIDSize && t.ID() == arrow.FIXED_SIZE_BINARY {
		name = columnar.UUIDExtension
	} else if isJSON(element) && (t.ID() == arrow.STRING || t.ID() == arrow.LARGE_STRING) {
		name = columnar.JSONExtension
	} else {
		return arrow.Metadata{}
	}
	return arrow.NewMetadata([]string{ipc.ExtensionTypeKeyName, ipc.ExtensionMetadataKeyName}, []string{name, ""})
}

func isConverted(element *pq.SchemaElement, t deprecated.ConvertedType) bool {
	return element.ConvertedType.Valid && element.ConvertedType.V == t
}
