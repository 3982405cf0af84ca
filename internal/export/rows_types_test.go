package export

import (
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

func TestShardsOfDifferentTypesKeepTheirValues(t *testing.T) {
	number, text := arrow.PrimitiveTypes, arrow.BinaryTypes.String
	field := func(name string, t arrow.DataType) arrow.Field {
		return arrow.Field{Name: name, Type: t, Nullable: true}
	}
	parse := func(of arrow.DataType, values string) arrow.Array {
		parsed, _, err := array.FromJSON(memory.DefaultAllocator, of, strings.NewReader(values))
		if err != nil {
			t.Fatal(err)
		}
		return parsed
	}
	for _, c := range []struct {
		own, other arrow.DataType
		values     string
	}{
		{number.Float32, number.Float64, `[1.5, null, "NaN", "-Inf"]`},
		{number.Int8, number.Float32, `[-3, null]`},
		{number.Uint32, number.Uint64, `[4294967295]`},
		{&arrow.DictionaryType{IndexType: number.Int8, ValueType: text}, text, `["a", null, "a"]`},
		{text, arrow.BinaryTypes.LargeString, `["(null)", ""]`},
		{arrow.BinaryTypes.Binary, arrow.BinaryTypes.LargeBinary, `["AP8=", ""]`},
		{arrow.Null, arrow.MapOf(text, number.Int32), `[null]`},
		{arrow.LargeListOf(number.Int32), arrow.ListOf(number.Int64), `[[-100, 7], [], null]`},
		{arrow.FixedSizeListOf(2, number.Int8), arrow.ListOf(number.Int16), `[[1, null], [3, 4]]`},
		{arrow.StructOf(field("a", number.Float64)), arrow.StructOf(field("b", text)), `[{"a": "+Inf"}, null, {"a": 2}]`},
	} {
		common := commonType(c.own, c.other)
		if common == nil {
			t.Errorf("%s and %s have no common type", c.own, c.other)
			continue
		}
		got, err := convert(parse(c.own, c.values), common)
		if err != nil || got.NullN() != parse(common, c.values).NullN() || got.String() != parse(common, c.values).String() {
			t.Errorf("%s of %s became %v: %v", c.values, c.own, got, err)
		}
	}
}
