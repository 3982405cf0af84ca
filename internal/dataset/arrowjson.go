package dataset

import (
	"math"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// AppendRowJSON appends row i of a batch as a JSON object.
func AppendRowJSON(dst []byte, batch arrow.RecordBatch, i int) []byte {
	dst = append(dst, '{')
	for k, column := range batch.Columns() {
		dst = AppendJSON(appendKey(dst, batch.ColumnName(k)), column, i)
	}
	return append(dst, '}')
}

// AppendJSON appends value i of an array as JSON. Bytes become base64, and a
// number that JSON lacks, such as NaN, becomes null.
func AppendJSON(dst []byte, column arrow.Array, i int) []byte {
	if column.DataType().ID() == arrow.NULL || column.IsNull(i) {
		return append(dst, "null"...)
	}
	switch column := column.(type) {
	case array.ExtensionArray:
		return AppendJSON(dst, column.Storage(), i)
	case *array.Dictionary:
		return AppendJSON(dst, column.Dictionary(), column.GetValueIndex(i))
	case *array.Struct:
		dst = append(dst, '{')
		for k, field := range column.DataType().(*arrow.StructType).Fields() {
			dst = AppendJSON(appendKey(dst, field.Name), column.Field(k), i)
		}
		return append(dst, '}')
	case array.ListLike:
		dst = append(dst, '[')
		for k, end := column.ValueOffsets(i); k < end; k++ {
			dst = AppendJSON(appendComma(dst), column.ListValues(), int(k))
		}
		return append(dst, ']')
	case *array.Int32:
		return strconv.AppendInt(dst, int64(column.Value(i)), 10)
	case *array.Int64:
		return strconv.AppendInt(dst, column.Value(i), 10)
	case *array.String:
		return appendString(dst, column.Value(i))
	}
	if arrow.IsFloating(column.DataType().ID()) {
		if number := nonNullReader(column)(i).Float; math.IsNaN(number) || math.IsInf(number, 0) {
			return append(dst, "null"...)
		}
	}
	encoded, err := json.Marshal(column.GetOneForMarshal(i), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return appendString(dst, column.ValueStr(i))
	}
	return append(dst, encoded...)
}

// appendComma separates the next member of an object or a list from any before it.
func appendComma(dst []byte) []byte {
	if last := dst[len(dst)-1]; last == '{' || last == '[' {
		return dst
	}
	return append(dst, ',')
}

func appendKey(dst []byte, name string) []byte {
	return append(appendString(appendComma(dst), name), ':')
}

func appendString(dst []byte, text string) []byte {
	dst, _ = jsontext.AppendQuote(dst, text) // It fails on bad UTF-8, having replaced it.
	return dst
}
