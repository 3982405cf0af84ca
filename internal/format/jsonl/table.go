package jsonl

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/apache/arrow-go/v18/arrow/array"

	"laltweb/internal/dataset"
	"laltweb/internal/format"
	"laltweb/internal/format/jsonvalue"
	"laltweb/internal/format/rows"
	"laltweb/internal/format/rowwise"
	"laltweb/internal/storage"
)

// The columns are first judged by the lines that start within sampleBytes, up to sampleLines of them.
const (
	sampleBytes = 128 << 10
	sampleLines = 200
	// searchBytes is how far to look for a first line that is sound.
	searchBytes = 4 << 20
)

const errEmpty = format.NoIDs("it has no lines")

var errNotObject = errors.New("it is not a JSON object")

// A table is a [rows.Table].
type table struct {
	content    rowwise.Content
	noun       string
	firstLines func() ([]dataset.Field, error)
}

func (t *table) Fields() ([]dataset.Field, error) { return t.firstLines() }

// readFirstLines takes a column for a list of integers if a third of the lines have one there, so that a bad line does not decide.
func (t *table) readFirstLines() ([]dataset.Field, error) {
	var parser jsonvalue.Parser
	var all jsonvalue.Type
	var firstBad error
	var number, sound int
	var mentionsIDs bool
	votes := map[string]int{}
	stopped := eachLine(t.content, 0, searchBytes, func(l line) bool {
		if number++; isBlank(l.text) {
			return true
		}
		if err := parseObject(&parser, l.text, &all); err != nil {
			firstBad, mentionsIDs = cmp.Or(firstBad, fmt.Errorf("%s %d: %w", t.noun, number, err)), mentionsIDs || idsKey.Match(l.text)
			return true
		}
		parser.Learn(&all)
		for _, m := range parser.Members {
			if m.HoldsOnly(jsonvalue.Integers) && m.Length > 0 {
				votes[string(m.Name)] += 2
			} else if m.Kind != 0 && !m.HoldsOnly(0) {
				votes[string(m.Name)]--
			}
		}
		sound++
		return sound < sampleLines && l.offset < sampleBytes
	})
	switch {
	case storage.IsReadError(stopped):
		return nil, stopped
	case sound > 0:
	case stopped != nil && !errors.Is(stopped, io.EOF):
		return nil, errors.New(rowwise.DescribeUnpackError(t.content.File, stopped))
	case firstBad == nil:
		return nil, errEmpty
	case mentionsIDs:
		return nil, fmt.Errorf("it needs one JSON object a line, and none is; %w", firstBad)
	default:
		return nil, format.NoIDs("it needs one JSON object a line, and none is; " + firstBad.Error())
	}
	integerLists := jsonvalue.Type{Kinds: jsonvalue.List, Element: &jsonvalue.Type{Kinds: jsonvalue.Int}}
	fields := fieldsOf(&all)
	for i, field := range fields {
		if votes[field.Name] > 0 {
			fields[i] = integerLists.Field(field.Name)
		}
	}
	return fields, nil
}

func parseObject(parser *jsonvalue.Parser, text []byte, known *jsonvalue.Type) error {
	if text == nil {
		return errLongLine
	}
	value, err := parser.Parse(text, known)
	if err == nil && value.Kind != jsonvalue.Object {
		return errNotObject
	}
	return err
}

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
			err := parseObject(&parser, text, nil)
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
