package dataset

import (
	"bytes"
	"cmp"
	"context"
	"math"
	"slices"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// nearbyRows is the most unwanted rows that are read to join two wanted ones in one run.
const nearbyRows = 1024

// OtherColumnsJSON returns the other columns of each sample's row, as a JSON
// object. The samples need not have been read.
func OtherColumnsJSON(ctx context.Context, samples []Sample) ([][]byte, error) {
	order := make([]int, len(samples))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int { return cmp.Compare(samples[i].Index, samples[j].Index) })
	rowOf := func(i int) int64 { return samples[i].Shard.Row(samples[i].Local) }

	objects := make([][]byte, len(samples))
	for len(order) > 0 {
		shard, n := samples[order[0]].Shard, 1
		for n < len(order) && samples[order[n]].Shard == shard && rowOf(order[n])-rowOf(order[n-1]) <= nearbyRows {
			n++
		}
		wanted := order[:n]
		err := shard.eachRow(ctx, Run{rowOf(wanted[0]), rowOf(wanted[n-1]) + 1}, func(row int64, object func() []byte) {
			for ; len(wanted) > 0 && rowOf(wanted[0]) == row; wanted = wanted[1:] {
				objects[wanted[0]] = object()
			}
		})
		if err != nil {
			return nil, err
		}
		order = order[n:]
	}
	return objects, nil
}

// eachRow calls visit with each row's number, and a function that encodes the row's other columns.
func (s *Shard) eachRow(ctx context.Context, rows Run, visit func(row int64, object func() []byte)) error {
	row := rows.First
	if table, ok := s.Table.(LineTable); ok {
		err := table.Lines(ctx, rows, func(line []byte) error {
			visit(row, func() []byte { return s.otherMembers(line) })
			row++
			return nil
		})
		return cmp.Or(s.Check(), err)
	}
	others := []string{}
	for _, field := range s.AllFields() {
		if !field.Used {
			others = append(others, field.Name)
		}
	}
	return s.Records(ctx, rows, others, func(batch arrow.RecordBatch) error {
		for i := range int(batch.NumRows()) {
			visit(row, func() []byte { return AppendRowJSON(nil, batch, i) })
			row++
		}
		return nil
	})
}

// otherMembers returns a line's object without the used columns, and with those of the shard's folders.
func (s *Shard) otherMembers(line []byte) []byte {
	object := []byte{'{'}
	decoder := jsontext.NewDecoder(bytes.NewBuffer(line), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	for _, err := decoder.ReadToken(); err == nil && decoder.PeekKind() == '"'; {
		key, _ := decoder.ReadToken() // A failure repeats in the next call.
		name := key.String()
		var value jsontext.Value
		if value, err = decoder.ReadValue(); err != nil {
			break
		}
		if i := indexOfField(s.Fields, name); i < 0 || !s.Fields[i].Used {
			object = append(appendKey(object, name), bytes.ToValidUTF8(value, []byte("\uFFFD"))...)
		}
	}
	for _, p := range s.Partitions {
		if indexOfField(s.Fields, p.Name) < 0 {
			object = appendString(appendKey(object, p.Name), p.Value)
		}
	}
	return append(object, '}')
}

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
	if arrow.IsFloating(column.DataType().ID()) && math.IsNaN(0*nonNullReader(column)(i).Float) {
		return append(dst, "null"...)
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
