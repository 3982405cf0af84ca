package jsonvalue

import (
	"strings"

	"github.com/apache/arrow-go/v18/arrow/array"
)

// Append adds a value of a text to a column of the type t, which has learnt it.
func Append(column array.Builder, t *Type, text []byte, v Value) {
	if v.Kind == 0 {
		column.AppendNull()
		return
	}
	text = text[v.Start:v.End]
	switch column := column.(type) {
	case *array.BooleanBuilder:
		column.Append(text[0] == 't')
	case *array.Int64Builder:
		column.Append(parseInteger(text))
	case *array.Uint64Builder:
		column.Append(uint64(parseInteger(text)))
	case *array.Float64Builder:
		column.Append(parseFloat(text))
	case *array.ListBuilder:
		column.Append(true)
		appendElements(column.ValueBuilder(), t.Element, text, v)
	case *array.StructBuilder:
		column.Append(true)
		var p Parser
		_, _ = p.Parse(text, nil) // It was checked with the text around it.
		for i, m := range t.Members {
			Append(column.FieldBuilder(i), m.Type, text, p.Member(m.Name))
		}
	case *array.StringBuilder:
		if t.Kinds == String {
			text = unquote(text)
		}
		column.Append(strings.ToValidUTF8(string(text), "\uFFFD"))
	}
}

func appendElements(column array.Builder, t *Type, text []byte, list Value) {
	if integers, ok := column.(*array.Int64Builder); ok && !list.HasNull {
		values := make([]int64, list.Length)
		DecodeIntegers(values, text[1:], 0)
		integers.AppendValues(values, nil)
		return
	}
	p := Parser{text: text, at: 1}
	for range list.Length {
		Append(column, t, text, p.value(nil, 1))
		p.accept(',')
	}
}

// Member returns the last text's member of that name, or null. Of two, the later counts, as in Python.
func (p *Parser) Member(name string) Value {
	for i := len(p.Members) - 1; i >= 0; i-- {
		if string(p.Members[i].Name) == name {
			return p.Members[i]
		}
	}
	return Value{}
}
