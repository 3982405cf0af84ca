package streaming

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"laltweb/internal/dataset"
	"laltweb/internal/format"
	"laltweb/internal/format/jsonvalue"
	"laltweb/internal/format/rowwise"
	"laltweb/internal/storage"
	"laltweb/internal/tensor"
)

// spanBytes is how much of a shard is looked at in one go. A packed shard that is no larger is always unpacked to its end.
const spanBytes = 4 << 20

// An indexer finds the lists in each row of a shard.
type indexer struct {
	schema
	lists   []*column
	builder *rowwise.Builder

	// first has each list's array in the first row, once the others' can be told from their sizes.
	first   []array
	arrays  []array
	bounds  []int64
	extents []rowwise.Extent
	parser  jsonvalue.Parser
}

func (s *shard) IndexLists(ctx context.Context, task *format.Task, names []string) (*dataset.Layout, error) {
	done, err := s.content.TakeTurn(ctx)
	if err != nil {
		return nil, err
	}
	defer done()
	schema, err := s.schema()
	if err != nil {
		return nil, err
	}
	rows, offsets, err := s.readOffsets(math.MaxUint32)
	if err != nil {
		return nil, err
	}
	size, unpackErr := s.measure(ctx, int64(offsets[rows]))
	if storage.IsReadError(unpackErr) || ctx.Err() != nil {
		return nil, cmp.Or(ctx.Err(), unpackErr)
	}
	intact, damage := checkOffsets(offsets, size)
	x := newIndexer(schema, names, task.DType)
	if err := x.addRows(ctx, s.content, offsets[:intact+1], task); storage.IsReadError(err) || ctx.Err() != nil {
		return nil, cmp.Or(ctx.Err(), err)
	} else if err != nil {
		damage = err
	}
	layout, err := x.finish(names)
	if err != nil {
		return nil, err
	}
	if unpackErr != nil {
		damage = errors.New(rowwise.DescribeUnpackError(s.content.File, unpackErr))
	}
	switch read := x.builder.Len(); {
	case damage != nil && read == rows:
		layout.Problem = fmt.Sprint("its samples may be wrong: ", damage)
	case damage != nil:
		layout.Problem = fmt.Sprintf("%d of its %d samples cannot be read, from sample %d on: %v", rows-read, rows, read, damage)
	case s.rows >= 0 && s.rows != rows:
		layout.Problem = fmt.Sprintf("it has %d samples, but %s says %d; they are from different runs", rows, indexName, s.rows)
	case !s.content.Packed:
		layout.Faults = format.TrailingBytes(s.content.File, int64(offsets[rows]), "the offsets end there, so files were probably joined with cat")
	}
	return layout, nil
}

// measure returns the size of the content, and any damage that ends it. A large
// packed shard of the size that its manifest gives is taken to reach end, so that it need not be unpacked.
func (s *shard) measure(ctx context.Context, end int64) (size int64, err error) {
	switch {
	case !s.content.Packed:
		return s.content.File.Size(), nil
	case end > spanBytes && s.size == s.content.File.Size():
		return end, nil
	}
	buffer := make([]byte, min(int64(s.content.ReadSize()), end+1))
	for err == nil && size <= end && ctx.Err() == nil {
		var n int
		n, err = s.content.ReadAt(buffer, size)
		size += int64(n)
	}
	if errors.Is(err, io.EOF) {
		return size, nil
	}
	return size, err
}

// checkOffsets returns how many rows lie within the content, and what is wrong with the next.
func checkOffsets(offsets []uint32, size int64) (intact int, damage error) {
	for i, end := range offsets[1:] {
		switch start := offsets[i]; {
		case end < start || end-start > rowwise.MaxRow:
			return i, fmt.Errorf("it is said to run from byte %d to byte %d; the offsets are corrupt", start, end)
		case int64(end) > size:
			return i, fmt.Errorf("the offsets call for %d bytes, but %d are present; the file is cut short", max(end, offsets[len(offsets)-1]), size)
		}
	}
	return len(offsets) - 1, nil
}

// newIndexer copies a schema, which the rows may widen. The user's type, if any, is that of untyped ids.
func newIndexer(described *schema, names []string, given tensor.DType) *indexer {
	x := &indexer{schema: *described, builder: rowwise.NewBuilder(len(names))}
	x.Columns, x.Assumed = slices.Clone(x.Columns), slices.Clone(x.Assumed)
	for i := range x.Columns {
		if c := &x.Columns[i]; c.Kind == jsonText {
			c.JSON = &jsonvalue.Type{}
			c.JSON.Merge(described.Columns[i].JSON)
		}
	}
	for i, name := range names {
		c := x.column(name)
		if x.lists = append(x.lists, c); c.Untyped && i == 0 && given != 0 {
			c.DType = given
		} else if c.Untyped {
			x.Assumed = append(x.Assumed, fmt.Sprintf("column %q is bytes, read as %s, the widest type that fits their values", name, c.DType))
		}
	}
	x.bounds, x.extents, x.arrays = make([]int64, len(x.Cells)+1), make([]rowwise.Extent, len(names)), make([]array, len(names))
	return x
}

func (s *schema) column(name string) *column {
	return &s.Columns[slices.IndexFunc(s.Columns, func(c column) bool { return c.Name == name })]
}

// addRows reads only the rows whose lists their sizes do not give away. It stops at the first that is damaged.
func (x *indexer) addRows(ctx context.Context, content rowwise.Content, offsets []uint32, task *format.Task) error {
	for len(offsets) > 1 && ctx.Err() == nil {
		if x.inferRow(int64(offsets[0]), int64(offsets[1]-offsets[0])) {
			offsets = offsets[1:]
			continue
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

func (x *indexer) inferRow(offset, size int64) bool {
	if x.first == nil || !x.splitBySize(x.bounds, size) {
		return false
	}
	for i, c := range x.lists {
		cellSize := x.bounds[c.End] - x.bounds[c.First]
		start, length, ok := c.inferArray(cellSize, &x.first[i])
		if !ok {
			return false
		}
		x.extents[i] = rowwise.Extent{Offset: offset + x.bounds[c.First] + start, Size: cellSize - start, Length: length}
	}
	x.builder.Add(rowwise.Extent{Offset: offset, Size: size}, x.extents)
	return true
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
		x.first = slices.Clone(x.arrays)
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
	layout, err := rowwise.Finish([]*rowwise.Builder{x.builder}, names, dtypes, x.schema)
	layout.Fields, layout.Assumed = x.fields(), x.Assumed
	return layout, err
}
