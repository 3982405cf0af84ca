package parquet

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/parquet-go/parquet-go/deprecated"
	pq "github.com/parquet-go/parquet-go/format"

	"laltweb/internal/format/columnar"
	"laltweb/internal/tensor"
)

// int96Size is that of Impala's and Spark's timestamps: nanoseconds into the day, then the Julian day.
const int96Size = 12

var storedTypes = map[pq.Type]tensor.DType{
	pq.Boolean: tensor.Bool, pq.Int32: tensor.Int32, pq.Int64: tensor.Int64, pq.Float: tensor.Float32, pq.Double: tensor.Float64,
}

// setType notes how a leaf's values are stored, and returns their type as pyarrow gives it.
func (l *leaf) setType(element *pq.SchemaElement) arrow.DataType {
	l.physical, l.stored = element.Type.V, storedTypes[element.Type.V]
	switch l.physical {
	case pq.FixedLenByteArray:
		if l.width = int(element.TypeLength.V); l.width <= 0 {
			panic(errBadSchema)
		}
	case pq.Int96:
		l.width = int96Size
	}
	declared := annotatedType(element)
	if declared == nil || !l.canHold(declared) {
		return l.plainType()
	}
	switch id := declared.ID(); id {
	case arrow.UINT32, arrow.UINT64, arrow.FLOAT16:
		l.stored = columnar.Describe(arrow.Field{Type: declared}).DType
	}
	return declared
}

func (l *leaf) plainType() arrow.DataType {
	switch l.physical {
	case pq.Boolean:
		return arrow.FixedWidthTypes.Boolean
	case pq.Int32:
		return arrow.PrimitiveTypes.Int32
	case pq.Int64:
		return arrow.PrimitiveTypes.Int64
	case pq.Int96:
		return &arrow.TimestampType{Unit: arrow.Nanosecond}
	case pq.Float:
		return arrow.PrimitiveTypes.Float32
	case pq.Double:
		return arrow.PrimitiveTypes.Float64
	case pq.FixedLenByteArray:
		return &arrow.FixedSizeBinaryType{ByteWidth: l.width}
	}
	return arrow.BinaryTypes.Binary
}

// canHold reports whether the standard allows an annotation on the leaf's physical type.
func (l *leaf) canHold(declared arrow.DataType) bool {
	switch id := declared.ID(); {
	case id == arrow.NULL:
		return true
	case id == arrow.STRING:
		return l.physical == pq.ByteArray
	case id == arrow.FLOAT16:
		return l.physical == pq.FixedLenByteArray && l.width == 2
	case arrow.IsDecimal(id):
		return l.stored.IsInteger() || l.physical == pq.ByteArray || l.physical == pq.FixedLenByteArray
	}
	return l.stored.IsInteger() && max(declared.(arrow.FixedWidthDataType).Bytes(), 4) == l.stored.Size()
}

// annotatedType returns the type that an element's logical type names, or else its older converted type, or nil.
func annotatedType(element *pq.SchemaElement) arrow.DataType {
	switch logical := element.LogicalType.Value.(type) {
	case *pq.StringType, *pq.EnumType, *pq.JsonType:
		return arrow.BinaryTypes.String
	case *pq.IntType:
		return integerType(int(logical.BitWidth), logical.IsSigned)
	case *pq.Float16Type:
		return arrow.FixedWidthTypes.Float16
	case *pq.DecimalType:
		return decimalType(logical.Precision, logical.Scale)
	case *pq.DateType:
		return arrow.FixedWidthTypes.Date32
	case *pq.TimeType:
		return timeType(unitOf(logical.Unit))
	case *pq.TimestampType:
		if logical.IsAdjustedToUTC {
			return &arrow.TimestampType{Unit: unitOf(logical.Unit), TimeZone: "UTC"}
		}
		return &arrow.TimestampType{Unit: unitOf(logical.Unit)}
	case *pq.NullType:
		return arrow.Null
	}
	if !element.ConvertedType.Valid {
		return nil
	}
	switch converted := element.ConvertedType.V; converted {
	case deprecated.UTF8, deprecated.Enum, deprecated.Json:
		return arrow.BinaryTypes.String
	case deprecated.Uint8, deprecated.Uint16, deprecated.Uint32, deprecated.Uint64:
		return integerType(8<<(converted-deprecated.Uint8), false)
	case deprecated.Int8, deprecated.Int16, deprecated.Int32, deprecated.Int64:
		return integerType(8<<(converted-deprecated.Int8), true)
	case deprecated.Decimal:
		return decimalType(element.Precision.V, element.Scale.V)
	case deprecated.Date:
		return arrow.FixedWidthTypes.Date32
	case deprecated.TimeMillis:
		return timeType(arrow.Millisecond)
	case deprecated.TimeMicros:
		return timeType(arrow.Microsecond)
	case deprecated.TimestampMillis:
		return arrow.FixedWidthTypes.Timestamp_ms
	case deprecated.TimestampMicros:
		return arrow.FixedWidthTypes.Timestamp_us
	}
	return nil
}

func integerType(bits int, signed bool) arrow.DataType {
	t := arrow.PrimitiveTypes
	if signed {
		return map[int]arrow.DataType{8: t.Int8, 16: t.Int16, 32: t.Int32, 64: t.Int64}[bits]
	}
	return map[int]arrow.DataType{8: t.Uint8, 16: t.Uint16, 32: t.Uint32, 64: t.Uint64}[bits]
}

func decimalType(precision, scale int32) arrow.DataType {
	switch {
	case scale < 0 || scale > precision || precision < 1 || precision > 76:
		return nil
	case precision <= 38:
		return &arrow.Decimal128Type{Precision: precision, Scale: scale}
	}
	return &arrow.Decimal256Type{Precision: precision, Scale: scale}
}

func timeType(unit arrow.TimeUnit) arrow.DataType {
	if unit == arrow.Millisecond {
		return &arrow.Time32Type{Unit: unit}
	}
	return &arrow.Time64Type{Unit: unit}
}

func unitOf(unit pq.TimeUnit) arrow.TimeUnit {
	switch unit.Value.(type) {
	case *pq.MilliSeconds:
		return arrow.Millisecond
	case *pq.MicroSeconds:
		return arrow.Microsecond
	}
	return arrow.Nanosecond
}

// withHint restores what Parquet's own types lose of the type that an Arrow writer had.
func withHint(t, hint arrow.DataType) arrow.DataType {
	switch hint := columnar.StorageOf(hint).(type) {
	case *arrow.LargeStringType:
		if t.ID() == arrow.STRING {
			return hint
		}
	case *arrow.LargeBinaryType:
		if t.ID() == arrow.BINARY {
			return hint
		}
	case *arrow.DurationType:
		if t.ID() == arrow.INT64 {
			return hint
		}
	case *arrow.TimestampType:
		if stored, ok := t.(*arrow.TimestampType); ok && stored.TimeZone != "" {
			return &arrow.TimestampType{Unit: stored.Unit, TimeZone: hint.TimeZone}
		}
	case *arrow.DictionaryType:
		if t.ID() == arrow.STRING {
			return &arrow.DictionaryType{IndexType: hint.IndexType, ValueType: t}
		}
	}
	return t
}
