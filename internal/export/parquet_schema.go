package export

import (
	"errors"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"laltweb/internal/format/columnar"
)

// A step leads from a nested array towards one of its leaves.
type step struct {
	// child is the field to take of the batch or of a struct. Lists have only one.
	child int
	// null is the definition level of a null here, and present that of any other value.
	null, present int16
	// repetition is the level of the nearest list around the value.
	repetition int16
}

// noFieldID is for nodes that carry no id, which only table formats such as Iceberg need.
const noFieldID = -1

// parquetSchema returns the Parquet form of a schema, and its columns in order.
func parquetSchema(s *arrow.Schema) (*schema.GroupNode, []*leaf, error) {
	var b schemaBuilder
	var nodes schema.FieldList
	for i, field := range s.Fields() {
		node, err := b.node(field, nil, step{child: i})
		if err != nil {
			return nil, nil, cannotHold("parquet cannot hold the column %q, of type %s (%v); choose the format arrow or jsonl", field.Name, field.Type, err)
		}
		nodes = append(nodes, node)
	}
	root, err := schema.NewGroupNode("schema", parquet.Repetitions.Required, nodes, noFieldID)
	if err != nil {
		return nil, nil, err
	}
	columns := schema.NewSchema(root)
	for i, l := range b.leaves {
		l.name = columns.Column(i).Path()
	}
	return root, b.leaves, nil
}

type schemaBuilder struct{ leaves []*leaf }

// node converts a field. At has all but the field's present level.
func (b *schemaBuilder) node(field arrow.Field, path []step, at step) (schema.Node, error) {
	t, repetition := storedType(field.Type), parquet.Repetitions.Required
	if at.present = at.null; field.Nullable || t.ID() == arrow.NULL {
		at.present, repetition = at.null+1, parquet.Repetitions.Optional
	}
	path = append(slices.Clip(path), at)
	inList := step{null: at.present + 1, repetition: at.repetition + 1}
	switch t := t.(type) {
	case *arrow.StructType:
		children, err := b.children(t, path, step{null: at.present, repetition: at.repetition})
		if err != nil {
			return nil, err
		}
		return schema.NewGroupNode(field.Name, repetition, children, noFieldID)
	case *arrow.MapType:
		// An entry is a struct that is never null.
		entry := inList
		entry.present = entry.null
		children, err := b.children(t.Elem().(*arrow.StructType), append(path, entry), inList)
		if err != nil {
			return nil, err
		}
		return repeatedGroup(field.Name, repetition, "key_value", children, schema.MapLogicalType{})
	case arrow.ListLikeType:
		element := t.ElemField()
		element.Name = "element"
		child, err := b.node(element, path, inList)
		if err != nil {
			return nil, err
		}
		return repeatedGroup(field.Name, repetition, "list", schema.FieldList{child}, schema.ListLogicalType{})
	}
	logical, physical, width := primitiveType(t)
	if logical == nil {
		return nil, fmt.Errorf("it has no type for %s", t)
	}
	switch extension := extensionName(field); {
	case extension == columnar.UUIDExtension && width == columnar.UUIDSize:
		logical = schema.UUIDLogicalType{}
	case extension == columnar.JSONExtension && physical == parquet.Types.ByteArray:
		logical = schema.JSONLogicalType{}
	}
	b.leaves = append(b.leaves, &leaf{path: path, integers: arrow.IsInteger(t.ID())})
	return schema.NewPrimitiveNodeLogical(field.Name, repetition, logical, physical, width, noFieldID)
}

func (b *schemaBuilder) children(t *arrow.StructType, path []step, at step) (nodes schema.FieldList, err error) {
	if t.NumFields() == 0 {
		return nil, errors.New("it has no struct without fields")
	}
	nodes = make(schema.FieldList, t.NumFields())
	for at.child = 0; at.child < len(nodes) && err == nil; at.child++ {
		nodes[at.child], err = b.node(t.Field(at.child), path, at)
	}
	return nodes, err
}

func repeatedGroup(name string, repetition parquet.Repetition, inner string, children schema.FieldList, logical schema.LogicalType) (schema.Node, error) {
	repeated, err := schema.NewGroupNode(inner, parquet.Repetitions.Repeated, children, noFieldID)
	if err != nil {
		return nil, err
	}
	return schema.NewGroupNodeLogical(name, repetition, schema.FieldList{repeated}, logical, noFieldID)
}

// extensionName is empty for a plain type. arrow-go leaves an extension that it does not know in the metadata.
func extensionName(field arrow.Field) string {
	if extension, ok := field.Type.(arrow.ExtensionType); ok {
		return extension.ExtensionName()
	}
	name, _ := field.Metadata.GetValue(ipc.ExtensionTypeKeyName)
	return name
}

// storedType looks through dictionaries and extensions, which only the Arrow schema records.
func storedType(t arrow.DataType) arrow.DataType {
	switch t := t.(type) {
	case *arrow.DictionaryType:
		return storedType(t.ValueType)
	case arrow.ExtensionType:
		return storedType(t.StorageType())
	}
	return t
}

// parquetUnits has milliseconds for seconds, which Parquet lacks.
var parquetUnits = [...]schema.TimeUnitType{
	arrow.Second: schema.TimeUnitMillis, arrow.Millisecond: schema.TimeUnitMillis,
	arrow.Microsecond: schema.TimeUnitMicros, arrow.Nanosecond: schema.TimeUnitNanos,
}

// primitiveType returns a nil logical type if Parquet has none that fits. Width is -1 unless the values are bytes of a fixed length.
func primitiveType(t arrow.DataType) (logical schema.LogicalType, physical parquet.Type, width int) {
	types, none := parquet.Types, schema.NoLogicalType{}
	switch t := t.(type) {
	case *arrow.NullType:
		return schema.NullLogicalType{}, types.Int32, -1
	case *arrow.BooleanType:
		return none, types.Boolean, -1
	case *arrow.Float16Type:
		return schema.Float16LogicalType{}, types.FixedLenByteArray, 2
	case *arrow.Float32Type:
		return none, types.Float, -1
	case *arrow.Float64Type:
		return none, types.Double, -1
	case *arrow.Int32Type:
		return none, types.Int32, -1
	case *arrow.Int64Type, *arrow.DurationType:
		return none, types.Int64, -1
	case *arrow.Int8Type, *arrow.Int16Type, *arrow.Uint8Type, *arrow.Uint16Type, *arrow.Uint32Type:
		return schema.NewIntLogicalType(int8(t.(arrow.FixedWidthDataType).BitWidth()), arrow.IsSignedInteger(t.ID())), types.Int32, -1
	case *arrow.Uint64Type:
		return schema.NewIntLogicalType(64, false), types.Int64, -1
	case *arrow.Date32Type, *arrow.Date64Type:
		return schema.DateLogicalType{}, types.Int32, -1
	case *arrow.Time32Type:
		return schema.NewTimeLogicalType(true, parquetUnits[t.Unit]), types.Int32, -1
	case *arrow.Time64Type:
		return schema.NewTimeLogicalType(true, parquetUnits[t.Unit]), types.Int64, -1
	case *arrow.TimestampType:
		return schema.NewTimestampLogicalType(t.TimeZone != "", parquetUnits[t.Unit]), types.Int64, -1
	case arrow.DecimalType:
		return schema.NewDecimalLogicalType(t.GetPrecision(), t.GetScale()), types.FixedLenByteArray, t.BitWidth() / 8
	case *arrow.FixedSizeBinaryType:
		return none, types.FixedLenByteArray, t.ByteWidth
	case arrow.BinaryDataType:
		if t.IsUtf8() {
			return schema.StringLogicalType{}, types.ByteArray, -1
		}
		return none, types.ByteArray, -1
	}
	return nil, 0, 0
}
