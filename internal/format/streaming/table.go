package streaming

import (
	"fmt"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	arrowarray "github.com/apache/arrow-go/v18/arrow/array"

	"laltweb/internal/dataset"
	"laltweb/internal/format/jsonvalue"
	"laltweb/internal/format/rows"
	"laltweb/internal/format/rowwise"
	"laltweb/internal/tensor"
)

// arrowTypes widens float16, for which Go has no type.
var arrowTypes = [...]arrow.DataType{
	tensor.Bool: arrow.FixedWidthTypes.Boolean, tensor.Uint8: arrow.PrimitiveTypes.Uint8, tensor.Int8: arrow.PrimitiveTypes.Int8,
	tensor.Uint16: arrow.PrimitiveTypes.Uint16, tensor.Int16: arrow.PrimitiveTypes.Int16,
	tensor.Uint32: arrow.PrimitiveTypes.Uint32, tensor.Int32: arrow.PrimitiveTypes.Int32,
	tensor.Uint64: arrow.PrimitiveTypes.Uint64, tensor.Int64: arrow.PrimitiveTypes.Int64,
	tensor.Float16: arrow.PrimitiveTypes.Float32, tensor.Float32: arrow.PrimitiveTypes.Float32, tensor.Float64: arrow.PrimitiveTypes.Float64,
}

func (s *shard) OpenLists(layout *dataset.Layout) (opened rows.Opened, err error) {
	var schema schema
	stored, err := rowwise.Load(s.content, layout, &schema)
	if err != nil {
		return opened, err
	}
	for i, list := range layout.Lists {
		var encoding rowwise.Encoding
		switch kind := schema.column(list.Name).Kind; kind {
		case jsonText:
			encoding = rowwise.Text(list.DType)
		case turnIDs, turnMask:
			encoding = turnsEncoding(kind)
		}
		opened.Lists = append(opened.Lists, stored.List(i, encoding))
	}
	table := &rowwise.Table{Rows: stored, NewConverter: schema.newConverter}
	for i := range schema.Columns {
		table.Fields = append(table.Fields, schema.Columns[i].arrowField())
	}
	opened.Table, opened.FileOffset = table, stored.FileOffset
	return opened, nil
}

func (s *schema) newConverter(fields []int) func([]arrowarray.Builder, []byte) error {
	bounds := make([]int64, len(s.Cells)+1)
	return func(columns []arrowarray.Builder, row []byte) error {
		if err := s.split(bounds, row); err != nil {
			return fmt.Errorf("a row is corrupt: %w", err)
		}
		for i, field := range fields {
			c := &s.Columns[field]
			if err := c.appendTo(columns[i], row[bounds[c.First]:bounds[c.End]]); err != nil {
				return fmt.Errorf("column %q is corrupt: %w", c.Name, err)
			}
		}
		return nil
	}
}

func (c *column) appendTo(builder arrowarray.Builder, data []byte) error {
	switch c.Kind {
	case opaque:
		builder.(*arrowarray.BinaryBuilder).Append(data)
	case text:
		builder.(*arrowarray.StringBuilder).Append(strings.ToValidUTF8(string(data), "\uFFFD"))
	case scalar:
		appendArray(builder, c.DType, nil, data)
	case numbers:
		a, err := c.checkedArray(data, nil)
		if err != nil {
			return err
		}
		for len(a.shape) < max(c.Rank, 1) {
			a.shape = append([]int64{1}, a.shape...)
		}
		if a.length == 0 {
			clear(a.shape) // Its other axes could be of any length.
		}
		appendArray(builder, c.DType, a.shape, data[a.start:])
	case jsonText:
		value, err := new(jsonvalue.Parser).Parse(data, nil)
		if err != nil {
			return err
		}
		jsonvalue.Append(builder, c.JSON, data, value)
	case turnIDs, turnMask:
		values, err := readTurns(c.Kind, data)
		appendArray(builder, c.DType, []int64{int64(len(values))}, tensor.Bytes(values))
		return err
	}
	return nil
}

// appendArray adds a list that is nested to a shape. With no shape, it adds each of the values.
func appendArray(builder arrowarray.Builder, dtype tensor.DType, shape []int64, data []byte) {
	switch builder := builder.(type) {
	case *arrowarray.ListBuilder:
		if builder.Append(true); len(shape) == 1 {
			appendArray(builder.ValueBuilder(), dtype, nil, data)
			return
		}
		for i := range shape[0] {
			size := int64(len(data)) / shape[0]
			appendArray(builder.ValueBuilder(), dtype, shape[1:], data[i*size:][:size])
		}
	case *arrowarray.BooleanBuilder:
		for _, b := range data {
			builder.Append(b != 0)
		}
	default:
		_ = appendAs[uint8](builder, dtype, data) || appendAs[int8](builder, dtype, data) ||
			appendAs[uint16](builder, dtype, data) || appendAs[int16](builder, dtype, data) ||
			appendAs[uint32](builder, dtype, data) || appendAs[int32](builder, dtype, data) ||
			appendAs[uint64](builder, dtype, data) || appendAs[int64](builder, dtype, data) ||
			appendAs[float32](builder, dtype, data) || appendAs[float64](builder, dtype, data)
	}
}

// appendAs reports whether the builder is one of T.
func appendAs[T tensor.Number](builder arrowarray.Builder, dtype tensor.DType, data []byte) bool {
	typed, ok := builder.(interface{ AppendValues([]T, []bool) })
	if ok {
		values := make([]T, len(data)/dtype.Size())
		tensor.Convert(values, dtype, data)
		typed.AppendValues(values, nil)
	}
	return ok
}
