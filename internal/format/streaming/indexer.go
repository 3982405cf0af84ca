package streaming

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"laltweb/internal/dataset"
	"laltweb/internal/format"
	"laltweb/internal/format/jsonvalue"
	"laltweb/internal/format/rowwise"
	"laltweb/internal/tensor"
)

// An indexer finds the lists in each row of a shard.
type indexer struct {
	schema
	lists   []*column
	builder *rowwise.Builder

	// inferrer is set once the first row has shown that the others' lists can be told from their sizes.
	inferrer *inferrer
	arrays   []array
	bounds   []int64
	extents  []rowwise.Extent
	parser   jsonvalue.Parser
}

// newIndexer copies a schema, which the rows may widen. The user's type, if any, is that of untyped ids.
func newIndexer(described *schema, names []string, given tensor.DType) *indexer {
	x := &indexer{schema: *described}
	x.Columns, x.Assumed = slices.Clone(x.Columns), slices.Clone(x.Assumed)
	for i := range x.Columns {
		if c := &x.Columns[i]; c.Kind == jsonText {
			c.JSON = &jsonvalue.Type{}
			c.JSON.Merge(described.Columns[i].JSON)
		}
	}
	anchors := make([]*rowwise.Anchor, len(names))
	for i, name := range names {
		c := x.column(name)
		anchors[i] = x.anchorOf(c)
		if x.lists = append(x.lists, c); c.Untyped && i == 0 && given != 0 {
			c.DType = given
		} else if c.Untyped {
			x.Assumed = append(x.Assumed, fmt.Sprintf("column %q is bytes, read as %s, the widest type that fits their values", name, c.DType))
		}
	}
	x.builder = rowwise.NewBuilder(anchors)
	x.bounds, x.extents, x.arrays = make([]int64, len(x.Cells)+1), make([]rowwise.Extent, len(names)), make([]array, len(names))
	return x
}

func (s *schema) column(name string) *column {
	return &s.Columns[slices.IndexFunc(s.Columns, func(c column) bool { return c.Name == name })]
}

// addRows reads only the rows whose lists their sizes do not give away. It stops at the first that is damaged.
func (x *indexer) addRows(ctx context.Context, content rowwise.Content, offsets []uint32, task *format.Task) error {
	for len(offsets) > 1 && ctx.Err() == nil {
		if x.inferrer != nil {
			if sizes, lengths := x.inferrer.infer(offsets); len(sizes) > 0 {
				x.builder.AddAnchored(sizes, lengths)
				task.Advance(int64(offsets[len(sizes)] - offsets[0]))
				offsets = offsets[len(sizes):]
				continue
			}
		}
		start, n := offsets[0], 1
		for x.builder.Len() > 0 && n+1 < len(offsets) && offsets[n+1]-start <= spanBytes {
			n++
		}
		err := content.View(int64(start), int64(offsets[n]-start), func(span []byte) (err error) {
			for i := 0; i < n && err == nil; i++ {
				err = x.addRow(int64(offsets[i]), span[offsets[i]-start:offsets[i+1]-start])
			}
			return err
		})
		if err != nil {
			return err
		}
		task.Advance(int64(offsets[n] - start))
		offsets = offsets[n:]
	}
	return nil
}

func (x *indexer) addRow(offset int64, row []byte) error {
	if err := x.split(x.bounds, row); err != nil {
		return err
	}
	onlyArrays := true
	for i := range x.Columns {
		c := &x.Columns[i]
		list := slices.Index(x.lists, c)
		if list < 0 && c.Kind != jsonText {
			continue
		}
		extent, err := x.examine(c, list, offset+x.bounds[c.First], row[x.bounds[c.First]:x.bounds[c.End]])
		if err != nil {
			return fmt.Errorf("column %q: %w", c.Name, err)
		} else if onlyArrays = onlyArrays && c.Kind == numbers; list >= 0 {
			x.extents[list] = extent
		}
	}
	if onlyArrays && x.builder.Len() == 0 {
		x.inferrer = newInferrer(&x.schema, x.lists, x.arrays)
	}
	x.builder.Add(rowwise.Extent{Offset: offset, Size: int64(len(row))}, x.extents)
	return nil
}

// examine checks a cell that starts at offset, and returns where its list lies, if it is one of the lists.
func (x *indexer) examine(c *column, list int, offset int64, data []byte) (_ rowwise.Extent, err error) {
	switch c.Kind {
	case numbers:
		a := &x.arrays[list]
		*a, err = c.checkedArray(data, a.shape)
		return rowwise.Extent{Offset: offset + a.start, Size: int64(len(data)) - a.start, Length: a.length}, err
	case jsonText:
		value, err := x.parser.Parse(data, c.JSON)
		if err == nil && list >= 0 && value.Kind != 0 && !value.HoldsOnly(c.JSON.Element.Kinds|jsonvalue.Int) {
			err = errors.New("it is not a list of the numbers that the first rows have")
		} else if err == nil {
			x.parser.Learn(c.JSON)
		}
		return rowwise.TextExtent(offset, value), err
	}
	values, err := readTurns(c.Kind, data)
	return rowwise.Extent{Offset: offset, Size: int64(len(data)), Length: int64(len(values))}, err
}

func (x *indexer) finish(names []string) (*dataset.Layout, error) {
	var dtypes []tensor.DType
	for _, c := range x.lists {
		if dtypes = append(dtypes, c.DType); c.Kind == jsonText {
			dtypes[len(dtypes)-1] = rowwise.TextDType(c.JSON.Element.Kinds)
		}
	}
	var joiner rowwise.Joiner
	joiner.Add(x.builder)
	layout, err := joiner.Finish(names, dtypes, x.schema)
	layout.Fields, layout.Assumed = x.fields(), x.Assumed
	return layout, err
}
