package parquet

import (
	"errors"

	"github.com/parquet-go/parquet-go/deprecated"
	pq "github.com/parquet-go/parquet-go/format"

	"laltweb/internal/format/columnar"
	"laltweb/internal/tensor"
)

var errBadSchema = errors.New("the Parquet footer is corrupt: its schema is not a tree")

// A leaf is where a list column's values are.
type leaf struct {
	// column is its number in each row group.
	column   int
	physical pq.Type
	// stored is int32 for the narrower integers too.
	stored tensor.DType
	// The definition level is present for a value. From inList up to that it marks
	// a null in a list, just below inList an empty list, and lower still a null row.
	inList, present uint32
}

// describe returns the top-level columns of a schema, which is a tree in depth-first order.
func describe(schema []pq.SchemaElement) (fields []columnar.Field, leaves []leaf, err error) {
	if len(schema) == 0 {
		return nil, nil, errBadSchema
	}
	rest, column := schema[1:], 0
	for range schema[0].NumChildren.V {
		size, columns := 0, 0
		for pending := 1; pending > 0; size++ {
			if size == len(rest) || rest[size].NumChildren.V < 0 {
				return nil, nil, errBadSchema
			}
			pending += int(rest[size].NumChildren.V) - 1
			if rest[size].NumChildren.V == 0 && rest[size].Type.Valid {
				columns++
			}
		}
		field, l := describeColumn(rest[:size])
		l.column = column
		fields, leaves = append(fields, field), append(leaves, l)
		rest, column = rest[size:], column+columns
	}
	return fields, leaves, nil
}

// describeColumn knows a list in its three spellings: a LIST group around a
// repeated group around the value, a LIST group around a repeated value, and a repeated value alone.
func describeColumn(nodes []pq.SchemaElement) (field columnar.Field, l leaf) {
	field.Name = nodes[0].Name
	for i := range nodes {
		node := &nodes[i]
		if node.RepetitionType.V != pq.Required {
			l.present++
		}
		if node.RepetitionType.V == pq.Repeated {
			field.Depth++
			l.inList = l.present
		}
		wrapsElement := i > 0 && isList(&nodes[i-1]) && node.RepetitionType.V == pq.Repeated
		if children := node.NumChildren.V; children > 1 || children == 1 && !isList(node) && !wrapsElement {
			return field, l
		}
	}
	value := &nodes[len(nodes)-1]
	if !value.Type.Valid {
		return field, l
	}
	l.physical = value.Type.V
	field.Text = l.physical == pq.ByteArray
	field.DType, l.stored = numberType(value)
	return field, l
}

func isList(node *pq.SchemaElement) bool {
	_, logical := node.LogicalType.Value.(*pq.ListType)
	return logical || node.ConvertedType.Valid && node.ConvertedType.V == deprecated.List
}

var (
	physicalTypes = map[pq.Type]tensor.DType{
		pq.Boolean: tensor.Bool, pq.Int32: tensor.Int32, pq.Int64: tensor.Int64, pq.Float: tensor.Float32, pq.Double: tensor.Float64,
	}
	convertedTypes = map[deprecated.ConvertedType]tensor.DType{
		deprecated.Int8: tensor.Int8, deprecated.Int16: tensor.Int16, deprecated.Int32: tensor.Int32, deprecated.Int64: tensor.Int64,
		deprecated.Uint8: tensor.Uint8, deprecated.Uint16: tensor.Uint16, deprecated.Uint32: tensor.Uint32, deprecated.Uint64: tensor.Uint64,
	}
	logicalTypes = map[pq.IntType]tensor.DType{
		{BitWidth: 8}: tensor.Uint8, {BitWidth: 8, IsSigned: true}: tensor.Int8,
		{BitWidth: 16}: tensor.Uint16, {BitWidth: 16, IsSigned: true}: tensor.Int16,
		{BitWidth: 32}: tensor.Uint32, {BitWidth: 32, IsSigned: true}: tensor.Int32,
		{BitWidth: 64}: tensor.Uint64, {BitWidth: 64, IsSigned: true}: tensor.Int64,
	}
)

// numberType returns a value's type as declared and as stored, or zeros if it
// is no plain number. Dates and decimals are stored as integers too.
func numberType(value *pq.SchemaElement) (declared, stored tensor.DType) {
	stored = physicalTypes[value.Type.V]
	switch logical := value.LogicalType.Value.(type) {
	case *pq.IntType:
		declared = logicalTypes[*logical]
	case *pq.Float16Type:
		if value.Type.V == pq.FixedLenByteArray && value.TypeLength.V == 2 {
			return tensor.Float16, tensor.Float16
		}
	case nil:
		if !value.ConvertedType.Valid {
			return stored, stored
		}
		declared = convertedTypes[value.ConvertedType.V]
	}
	switch {
	case declared == 0 || !stored.IsInteger() || declared.Size() > stored.Size():
		return 0, 0
	case declared.Size() == stored.Size():
		return declared, declared
	}
	return declared, stored
}
