package jsonl

import (
	"bytes"
	"context"

	"github.com/apache/arrow-go/v18/arrow/array"

	"laltweb/internal/dataset"
	"laltweb/internal/format/jsonvalue"
	"laltweb/internal/format/rows"
	"laltweb/internal/format/rowwise"
)

// A table is a [rows.Table].
type table struct {
	content    rowwise.Content
	noun       string
	firstLines func() ([]dataset.Field, error)
}

func (t *table) Fields() ([]dataset.Field, error) { return t.firstLines() }

func fieldsOf(row *jsonvalue.Type) (fields []dataset.Field) {
	for _, m := range row.Members {
		fields = append(fields, m.Field(m.Name))
	}
	return fields
}

func (t *table) OpenLists(layout *dataset.Layout) (opened rows.Opened, err error) {
	var row jsonvalue.Type
	stored, err := rowwise.Load(t.content, layout, &row)
	if err != nil {
		return opened, err
	}
	for i, list := range layout.Lists {
		opened.Lists = append(opened.Lists, stored.List(i, rowwise.Text(list.DType)))
	}
	newConverter := func(fields []int) func([]array.Builder, []byte) error {
		var parser jsonvalue.Parser
		return func(columns []array.Builder, stored []byte) error {
			text := firstLine(stored)
			err := line{text: text}.parse(&parser, nil)
			for i := 0; i < len(fields) && err == nil; i++ {
				member := row.Members[fields[i]]
				jsonvalue.Append(columns[i], member.Type, text, parser.Member(member.Name))
			}
			return err
		}
	}
	opened.FileOffset = stored.FileOffset
	opened.Table = lineTable{&rowwise.Table{Rows: stored, Fields: row.ArrowFields(), NewConverter: newConverter}}
	return opened, nil
}

// A lineTable is a [dataset.LineTable].
type lineTable struct{ *rowwise.Table }

func (t lineTable) Lines(ctx context.Context, run dataset.Run, visit func([]byte) error) error {
	return t.Each(ctx, run, func(stored []byte) error { return visit(firstLine(stored)) })
}

func firstLine(text []byte) []byte {
	text, _, _ = bytes.Cut(text, []byte("\n"))
	return bytes.TrimSuffix(text, []byte("\r"))
}
