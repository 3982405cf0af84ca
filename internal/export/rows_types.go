package export

import (
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"laltweb/internal/tensor"
)

// commonType returns a type that holds the values of both, or nil.
func commonType(a, b arrow.DataType) arrow.DataType {
	both := func(is func(arrow.Type) bool) bool { return is(a.ID()) && is(b.ID()) }
	bothAmong := func(types ...arrow.Type) bool {
		return slices.Contains(types, a.ID()) && slices.Contains(types, b.ID())
	}
	elementA, isListA := listElement(a)
	elementB, isListB := listElement(b)
	switch {
	case arrow.TypeEqual(a, b) || b.ID() == arrow.NULL:
		return a
	case a.ID() == arrow.NULL:
		return b
	case a.ID() == arrow.DICTIONARY || b.ID() == arrow.DICTIONARY:
		return commonType(storedType(a), storedType(b))
	case both(func(t arrow.Type) bool { return arrow.IsInteger(t) && t != arrow.UINT64 }):
		return arrow.PrimitiveTypes.Int64
	case both(arrow.IsUnsignedInteger):
		return arrow.PrimitiveTypes.Uint64
	case both(func(t arrow.Type) bool { return arrow.IsInteger(t) || arrow.IsFloating(t) }) && !both(arrow.IsInteger):
		return arrow.PrimitiveTypes.Float64
	case bothAmong(arrow.STRING, arrow.LARGE_STRING, arrow.STRING_VIEW):
		return arrow.BinaryTypes.LargeString
	case bothAmong(arrow.BINARY, arrow.LARGE_BINARY, arrow.BINARY_VIEW):
		return arrow.BinaryTypes.LargeBinary
	case bothAmong(arrow.STRUCT):
		return commonStruct(a.(*arrow.StructType), b.(*arrow.StructType))
	case isListA && isListB:
		if element := commonType(elementA, elementB); element != nil {
			return arrow.ListOf(element)
		}
	}
	return nil
}

// loadableType replaces the types that load_from_disk fails on: bytes of a fixed size, as
// of a UUID, and Polars' categories, a dictionary of string views.
func loadableType(t arrow.DataType) arrow.DataType {
	if t.ID() == arrow.FIXED_SIZE_BINARY {
		return arrow.BinaryTypes.Binary
	}
	if dictionary, ok := t.(*arrow.DictionaryType); ok && dictionary.ValueType.ID() == arrow.STRING_VIEW {
		return &arrow.DictionaryType{IndexType: dictionary.IndexType, ValueType: arrow.BinaryTypes.String, Ordered: dictionary.Ordered}
	}
	return t
}

// commonStruct returns a struct with the fields of both, or nil.
func commonStruct(a, b *arrow.StructType) arrow.DataType {
	var fields []arrow.Field
	for _, field := range slices.Concat(a.Fields(), b.Fields()) {
		if i := indexOfField(fields, field.Name); i < 0 {
			fields = append(fields, arrow.Field{Name: field.Name, Type: field.Type, Nullable: true})
		} else if fields[i].Type = commonType(fields[i].Type, field.Type); fields[i].Type == nil {
			return nil
		}
	}
	return arrow.StructOf(fields...)
}

// convert returns a column in a [commonType].
func convert(column arrow.Array, to arrow.DataType) (arrow.Array, error) {
	if arrow.TypeEqual(column.DataType(), to) {
		return column, nil
	}
	builder := array.NewBuilder(memory.DefaultAllocator, to)
	if err := appendConverted(builder, column, 0, column.Len()); err != nil {
		return nil, fmt.Errorf("cannot convert a column from %s to %s: %w", column.DataType(), to, err)
	}
	return builder.NewArray(), nil
}

// appendConverted appends the values from one place in an array up to another.
func appendConverted(builder array.Builder, values arrow.Array, from, to int) (err error) {
	dtype, _ := tensor.ParseDType(values.DataType().Name())
	if integers, ok := builder.(*array.Int64Builder); ok && dtype.IsInteger() && values.NullN() == 0 {
		widened := make([]int64, to-from) // Ids and labels are most of a row, so they go in bulk.
		tensor.Convert(widened, dtype, valueBytes(values, from, to))
		integers.AppendValues(widened, nil)
		return nil
	}
	for i := from; i < to && err == nil; i++ {
		err = appendValue(builder, values, i)
	}
	return err
}

func appendValue(builder array.Builder, values arrow.Array, i int) error {
	if values.DataType().ID() == arrow.NULL || values.IsNull(i) {
		builder.AppendNull()
		return nil
	}
	switch values := values.(type) {
	case *array.Dictionary:
		return appendValue(builder, values.Dictionary(), values.GetValueIndex(i))
	case *array.Struct:
		return appendStruct(builder.(*array.StructBuilder), values, i)
	case array.ListLike:
		lists := builder.(array.ListLikeBuilder)
		from, to := values.ValueOffsets(i)
		lists.Append(true)
		return appendConverted(lists.ValueBuilder(), values.ListValues(), int(from), int(to))
	case array.StringLike:
		if texts, ok := builder.(array.StringLikeBuilder); ok {
			texts.Append(values.Value(i)) // AppendValueFromString would take the text "(null)" for a null.
			return nil
		}
	}
	return builder.AppendValueFromString(values.ValueStr(i))
}

func appendStruct(builder *array.StructBuilder, values *array.Struct, i int) error {
	builder.Append(true)
	for k, field := range builder.Type().(*arrow.StructType).Fields() {
		own, found := values.DataType().(*arrow.StructType).FieldIdx(field.Name)
		if !found {
			builder.FieldBuilder(k).AppendNull()
		} else if err := appendValue(builder.FieldBuilder(k), values.Field(own), i); err != nil {
			return err
		}
	}
	return nil
}
