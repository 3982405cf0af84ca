package export

import (
	"fmt"
	"slices"
	"time"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"

	"laltweb/internal/tensor"
)

// writeValues hands the leaf's levels and values to the writer of its physical type.
func (l *leaf) writeValues(column file.ColumnChunkWriter) (err error) {
	switch column := column.(type) {
	case *file.Int32ColumnChunkWriter:
		_, err = column.WriteBatch(leafNumbers[int32](l), l.definitions, l.repetitions)
	case *file.Int64ColumnChunkWriter:
		_, err = column.WriteBatch(leafNumbers[int64](l), l.definitions, l.repetitions)
	case *file.Float32ColumnChunkWriter:
		_, err = column.WriteBatch(leafNumbers[float32](l), l.definitions, l.repetitions)
	case *file.Float64ColumnChunkWriter:
		_, err = column.WriteBatch(leafNumbers[float64](l), l.definitions, l.repetitions)
	case *file.BooleanColumnChunkWriter:
		_, err = column.WriteBatch(eachValue(l, func(i int) bool { return l.values.(*array.Boolean).Value(i) }), l.definitions, l.repetitions)
	case *file.ByteArrayColumnChunkWriter:
		_, err = column.WriteBatch(eachValue(l, l.variableBytes), l.definitions, l.repetitions)
	case *file.FixedLenByteArrayColumnChunkWriter:
		_, err = column.WriteBatch(eachValue(l, l.fixedBytes), l.definitions, l.repetitions)
	default:
		err = fmt.Errorf("no values are written as %s", column.Type())
	}
	return err
}

func eachValue[T any](l *leaf, value func(i int) T) []T {
	values := []T{}
	for _, s := range l.spans {
		for i := s.from; i < s.to; i++ {
			values = append(values, value(i))
		}
	}
	return values
}

func (l *leaf) variableBytes(i int) parquet.ByteArray {
	if text, ok := l.values.(array.StringLike); ok {
		return unsafe.Slice(unsafe.StringData(text.Value(i)), len(text.Value(i))) // The writer only reads it.
	}
	return l.values.(interface{ Value(int) []byte }).Value(i)
}

func (l *leaf) fixedBytes(i int) parquet.FixedLenByteArray {
	value := valueBytes(l.values, i, i+1)
	if _, isDecimal := l.values.DataType().(arrow.DecimalType); isDecimal {
		value = slices.Clone(value)
		slices.Reverse(value) // Parquet's are big-endian.
	}
	return value
}

// leafNumbers returns the values in Parquet's type, with no copy where they are that already.
func leafNumbers[T int32 | int64 | float32 | float64](l *leaf) []T {
	if l.values == nil {
		return []T{}
	}
	t := l.values.DataType()
	if t.ID() == arrow.DATE64 {
		return eachValue(l, func(i int) T { return T(arrow.Date32FromTime(l.values.(*array.Date64).Value(i).ToTime())) })
	}
	width, scale := int(unsafe.Sizeof(T(0))), T(1)
	if timed, ok := t.(arrow.TemporalWithUnit); ok && timed.TimeUnit() == arrow.Second && t.ID() != arrow.DURATION {
		scale = T(time.Second / time.Millisecond)
	}
	widens := t.(arrow.FixedWidthDataType).Bytes() < width
	if len(l.spans) == 1 && !widens && scale == 1 {
		return tensor.Cast[T](valueBytes(l.values, l.spans[0].from, l.spans[0].to))
	}
	dtype, _ := tensor.ParseDType(t.Name())
	l.scratch = l.scratch[:0]
	for _, s := range l.spans {
		stored, start := valueBytes(l.values, s.from, s.to), len(l.scratch)
		if !widens {
			l.scratch = append(l.scratch, stored...)
			continue
		}
		l.scratch = slices.Grow(l.scratch, (s.to-s.from)*width)[:start+(s.to-s.from)*width]
		tensor.Convert(tensor.Cast[T](l.scratch[start:]), dtype, stored)
	}
	numbers := tensor.Cast[T](l.scratch)
	for i := 0; scale != 1 && i < len(numbers); i++ {
		numbers[i] *= scale
	}
	return numbers
}
