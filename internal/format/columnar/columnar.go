// Package columnar holds what the Arrow and Parquet readers share. Package rows
// chooses which of their columns to index. A null row is an empty list, and a
// null among a row's ids is damage.
//
// Indexing notes where each list's values lie, in a [PageTable]. Values that
// are stored as they are come straight from the file. The rest are decoded a
// [Page] at a time, through the process's page cache.
package columnar

import (
	"fmt"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"laltweb/internal/dataset"
	"laltweb/internal/tensor"
)

var dtypes = map[arrow.Type]tensor.DType{
	arrow.BOOL: tensor.Bool, arrow.UINT8: tensor.Uint8, arrow.INT8: tensor.Int8,
	arrow.UINT16: tensor.Uint16, arrow.INT16: tensor.Int16, arrow.UINT32: tensor.Uint32, arrow.INT32: tensor.Int32,
	arrow.UINT64: tensor.Uint64, arrow.INT64: tensor.Int64,
	arrow.FLOAT16: tensor.Float16, arrow.FLOAT32: tensor.Float32, arrow.FLOAT64: tensor.Float64,
}

// The names of Arrow's extension types that Parquet has logical types for.
const (
	UUIDExtension = "arrow.uuid"
	JSONExtension = "arrow.json"
)

// UUIDSize is in bytes.
const UUIDSize = 16

// StorageOf returns the type in which an extension type's values are stored, and any other type as it is.
func StorageOf(t arrow.DataType) arrow.DataType {
	if extension, ok := t.(arrow.ExtensionType); ok {
		return extension.StorageType()
	}
	return t
}

// IsRaggedTensor reports whether a type is Ray's for arrays of varying shapes: their values in a list, and then their shape.
func IsRaggedTensor(t arrow.DataType) bool {
	members, ok := t.(*arrow.StructType)
	return ok && members.NumFields() == 2 && members.Field(0).Name == "data" && members.Field(1).Name == "shape" && isList(members.Field(0).Type)
}

func isList(t arrow.DataType) bool {
	_, ok := t.(arrow.ListLikeType)
	return ok && t.ID() != arrow.MAP
}

// Describe returns what the rest of laltweb knows of a column.
func Describe(field arrow.Field) dataset.Field {
	t := StorageOf(field.Type)
	described := dataset.Field{Name: field.Name, Type: typeName(t)}
	ragged := IsRaggedTensor(t)
	if ragged {
		t = t.(*arrow.StructType).Field(0).Type
	}
	for ; isList(t); described.Depth++ {
		t = StorageOf(t.(arrow.ListLikeType).Elem())
	}
	// A list's values are read where they lie, which those of a dictionary cannot be.
	if dictionary, ok := t.(*arrow.DictionaryType); ok && (described.Depth == 0 || dtypes[dictionary.ValueType.ID()] == 0) {
		t = dictionary.ValueType
	}
	described.DType = dtypes[t.ID()]
	described.Wrapped = described.Depth == 2 && described.DType != 0 && !ragged
	described.Text = isText(t) || described.Depth == 0 && readsAsText(t)
	described.Decimal = described.Depth == 0 && arrow.IsDecimal(t.ID())
	return described
}

func isText(t arrow.DataType) bool {
	binary, ok := t.(arrow.BinaryDataType)
	return ok && binary.IsUtf8()
}

// readsAsText reports whether a type's values, such as dates, are best compared and grouped as their text.
func readsAsText(t arrow.DataType) bool {
	return slices.Contains([]arrow.Type{arrow.DATE32, arrow.DATE64, arrow.TIME32, arrow.TIME64, arrow.TIMESTAMP}, t.ID())
}

// typeName leaves out what makes no difference to the values, such as the width of a list's offsets.
func typeName(t arrow.DataType) string {
	t = StorageOf(t)
	if dtype := dtypes[t.ID()]; dtype != 0 {
		return dtype.String()
	}
	switch t := t.(type) {
	case *arrow.DictionaryType:
		return typeName(t.ValueType)
	case *arrow.MapType:
		return fmt.Sprintf("map<%s, %s>", typeName(t.KeyType()), typeName(t.ItemType()))
	case arrow.ListLikeType:
		return fmt.Sprintf("list<%s>", typeName(t.Elem()))
	case *arrow.StructType:
		var members []string
		for _, member := range t.Fields() {
			members = append(members, member.Name+": "+typeName(member.Type))
		}
		return fmt.Sprintf("struct<%s>", strings.Join(members, ", "))
	case arrow.BinaryDataType:
		if t.IsUtf8() {
			return "string"
		}
		return "binary"
	}
	return fmt.Sprint(t)
}

// Project returns the schema of some of a table's columns, and their numbers.
func Project(schema *arrow.Schema, names []string) (projected *arrow.Schema, numbers []int, err error) {
	fields, metadata := make([]arrow.Field, len(names)), schema.Metadata()
	for i, name := range names {
		found := schema.FieldIndices(name)
		if found == nil {
			return nil, nil, fmt.Errorf("there is no column %q", name)
		}
		fields[i], numbers = schema.Field(found[0]), append(numbers, found[0])
	}
	return arrow.NewSchema(fields, &metadata), numbers, nil
}

// CountNulls returns the zeros among the first n bits of a validity bitmap, which is nil if there are none.
func CountNulls(valid *memory.Buffer, n int) int {
	if valid == nil {
		return 0
	}
	return n - bitutil.CountSetBits(valid.Bytes(), 0, n)
}

// BatchRows returns how many rows to read at a time, out of so many that take so many bytes.
func BatchRows(rows, bytes int64) int64 {
	const batchBytes, maxRows = 4 << 20, 8 << 10
	return min(max(batchBytes/(max(bytes, 0)/max(rows, 1)+1), 1), maxRows)
}
