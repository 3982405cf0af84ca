package rows_test

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"laltweb/internal/dataset"
	"laltweb/internal/dataset/datasettest"
	"laltweb/internal/format"
	"laltweb/internal/format/formattest"
	"laltweb/internal/format/rows"
	"laltweb/internal/storage"
	"laltweb/internal/storage/storagetest"
	"laltweb/internal/tensor"
)

// lists are a table's columns, by name. A name may end in a colon and a type, which is otherwise int32.
type lists map[string][][]int64

// parse reads lists from JSON.
func parse(t *testing.T, text string) (columns lists) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &columns); err != nil {
		t.Fatal(err)
	}
	return columns
}

// A memoryTable is a [rows.Table] of lists.
type memoryTable struct {
	tb     testing.TB
	fields []dataset.Field
	values lists
}

func (m memoryTable) Fields() ([]dataset.Field, error) { return m.fields, nil }

func (m memoryTable) IndexLists(_ context.Context, _ *format.Task, names []string) (*dataset.Layout, error) {
	layout := &dataset.Layout{}
	for _, name := range names {
		var lengths dataset.IndexBuilder
		for _, row := range m.values[name] {
			lengths.Add(int64(len(row)))
		}
		field := m.fields[slices.IndexFunc(m.fields, func(f dataset.Field) bool { return f.Name == name })]
		layout.Lists = append(layout.Lists, dataset.List{Name: name, DType: field.DType, Lengths: lengths.Finish()})
	}
	return layout, nil
}

func (m memoryTable) OpenLists(layout *dataset.Layout) (opened rows.Opened, err error) {
	for _, list := range layout.Lists {
		// Some bytes come first, so that a source which forgets the offset fails. Floats are halved, to be weights.
		values, data := slices.Concat(m.values[list.Name]...), []byte("eight...")
		for _, value := range values {
			if list.DType == tensor.Float64 {
				data = append(data, tensor.Bytes([]float64{float64(value) / 2})...)
			} else {
				data = append(data, datasettest.Encode(list.DType, value)...)
			}
		}
		file := storagetest.Memory(m.tb, map[string][]byte{"list": data}).File("list")
		opened.Lists = append(opened.Lists, dataset.Column{Source: file, DType: list.DType, Offset: 8})
	}
	return opened, nil
}

func newTable(tb testing.TB, columns lists) memoryTable {
	table := memoryTable{tb: tb, values: lists{}}
	for _, key := range slices.Sorted(maps.Keys(columns)) {
		name, typeName, _ := strings.Cut(key, ":")
		dtype, ok := tensor.ParseDType(typeName)
		if !ok {
			dtype = tensor.Int32
		}
		table.fields, table.values[name] = append(table.fields, dataset.Field{Name: name, Depth: 1, DType: dtype}), columns[key]
	}
	return table
}

func open(tb testing.TB, columns lists, set func(*format.Settings)) (*dataset.Dataset, error) {
	tb.Helper()
	settings := formattest.Defaults()
	if set != nil {
		set(&settings)
	}
	probe := func(c *format.Candidate) (*format.Header, error) {
		return &format.Header{Format: "memory", Files: []*storage.File{c.File}, Reader: rows.Reader{Table: newTable(tb, columns)}}, nil
	}
	return formattest.Open(tb, probe, settings, storagetest.Memory(tb, map[string][]byte{"table": {}}).File("table"))
}
