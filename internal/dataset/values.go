package dataset

import (
	"context"
	"encoding/json"
	"slices"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
)

// A Kind says which field of a [Value] holds it.
type Kind uint8

// The kinds.
const (
	Null    Kind = iota
	Boolean      // in Int and Float, as 0 or 1
	Integer      // in Int, where a uint64 wraps around, and rounded in Float
	Real         // in Float
	String       // in Text
)

// A Value is what a scalar column holds in one row.
type Value struct {
	Kind  Kind
	Int   int64
	Float float64
	// Text borrows the reader's memory: clone it to keep it.
	Text string
}

// EachValue calls visit, in order, with a column's value for each of a run of
// the shard's samples. Where the shard lacks the column, the values are [Null].
// One that is no number or boolean, such as a date, comes as its text.
func (s *Shard) EachValue(ctx context.Context, column string, samples Run, visit func(sample int64, value Value)) error {
	if samples.First == samples.End {
		return nil
	}
	sample, rows := samples.First, Run{s.Row(samples.First), s.Row(samples.End-1) + 1}
	row := rows.First
	holdsJSON := slices.ContainsFunc(s.Fields, func(f Field) bool { return f.Name == column && f.Type == "json" })
	return s.Records(ctx, rows, []string{column}, func(batch arrow.RecordBatch) error {
		valueAt := valueReader(batch.Column(0))
		for end := row + batch.NumRows(); sample < samples.End && s.Row(sample) < end; sample++ {
			value := valueAt(int(s.Row(sample) - row))
			if holdsJSON {
				value.Text = unquoted(value.Text)
			}
			visit(sample, value)
		}
		row += batch.NumRows()
		return nil
	})
}

// unquoted returns the string that some JSON spells, and any other JSON as it is.
func unquoted(text string) (spelled string) {
	if text == "null" || json.Unmarshal([]byte(text), &spelled) != nil {
		return text
	}
	return spelled
}

// valueReader returns a function that gives the values of an array.
func valueReader(column arrow.Array) func(i int) Value {
	read := nonNullReader(column)
	if column.NullN() == 0 {
		return read
	}
	return func(i int) Value {
		if column.DataType().ID() == arrow.NULL || column.IsNull(i) {
			return Value{}
		}
		return read(i)
	}
}

func nonNullReader(column arrow.Array) func(i int) Value {
	switch column := column.(type) {
	case *array.Boolean:
		return func(i int) Value {
			if column.Value(i) {
				return Value{Kind: Boolean, Int: 1, Float: 1}
			}
			return Value{Kind: Boolean}
		}
	case *array.Int8:
		return integerReader(column.Values())
	case *array.Int16:
		return integerReader(column.Values())
	case *array.Int32:
		return integerReader(column.Values())
	case *array.Int64:
		return integerReader(column.Values())
	case *array.Uint8:
		return integerReader(column.Values())
	case *array.Uint16:
		return integerReader(column.Values())
	case *array.Uint32:
		return integerReader(column.Values())
	case *array.Uint64:
		return integerReader(column.Values())
	case *array.Float16:
		return func(i int) Value { return Value{Kind: Real, Float: float64(column.Value(i).Float32())} }
	case *array.Float32:
		return func(i int) Value { return Value{Kind: Real, Float: float64(column.Value(i))} }
	case *array.Float64:
		return func(i int) Value { return Value{Kind: Real, Float: column.Value(i)} }
	case *array.Decimal32, *array.Decimal64, *array.Decimal128, *array.Decimal256:
		return func(i int) Value {
			number, _ := strconv.ParseFloat(column.ValueStr(i), 64) // A decimal's digits always parse.
			return Value{Kind: Real, Float: number}
		}
	case *array.Dictionary:
		entry := valueReader(column.Dictionary())
		return func(i int) Value { return entry(column.GetValueIndex(i)) }
	}
	return func(i int) Value { return Value{Kind: String, Text: column.ValueStr(i)} }
}

func integerReader[T arrow.IntType | arrow.UintType](values []T) func(i int) Value {
	return func(i int) Value {
		return Value{Kind: Integer, Int: int64(values[i]), Float: float64(values[i])}
	}
}
