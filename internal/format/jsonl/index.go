package jsonl

import (
	"context"
	"fmt"

	"laltweb/internal/dataset"
	"laltweb/internal/format"
	"laltweb/internal/format/jsonvalue"
	"laltweb/internal/format/rows"
	"laltweb/internal/format/rowwise"
	"laltweb/internal/pool"
	"laltweb/internal/storage"
	"laltweb/internal/tensor"
)

// stretchSize is the bytes of one task of the indexing. Tests lower it.
var stretchSize int64 = 8 << 20

// A stretch is what indexing found of the lines that start in one part of a file.
type stretch struct {
	builder *rowwise.Builder
	row     jsonvalue.Type
	damage
}

func (t *table) IndexLists(ctx context.Context, task *format.Task, names []string) (*dataset.Layout, error) {
	var joiner rowwise.Joiner
	var row jsonvalue.Type
	var all damage
	err := t.eachStretch(ctx, task, names, func(s *stretch) {
		joiner.Add(s.builder)
		row.Merge(&s.row)
		all.append(s.damage)
	})
	if err != nil {
		return nil, err
	}
	dtypes := make([]tensor.DType, len(names))
	for i, name := range names {
		// A list may have been null or absent in every sound line.
		emptyList := &jsonvalue.Type{Kinds: jsonvalue.List, Element: &jsonvalue.Type{}}
		if row.Merge(&jsonvalue.Type{Members: []jsonvalue.Member{{Name: name, Type: emptyList}}}); row.Member(name) == nil {
			return nil, fmt.Errorf("its lines have too many different keys before %q", name)
		}
		dtypes[i] = rowwise.TextDType(row.Member(name).Element.Kinds)
	}
	layout, err := joiner.Finish(names, dtypes, row)
	layout.Fields = fieldsOf(&row)
	layout.Problem, layout.LastingProblem = t.describe(all)
	if row.Overflowed() {
		layout.Assumed = []string{fmt.Sprintf("only the first %d keys are columns; an export as JSONL keeps the others too", len(row.Members))}
	}
	return layout, err
}

// eachStretch reads the file in rounds of parallel stretches, and hands them to visit in order.
func (t *table) eachStretch(ctx context.Context, task *format.Task, names []string, visit func(*stretch)) error {
	done, err := t.content.TakeTurn(ctx)
	if err != nil {
		return err
	}
	defer done()
	for start := int64(0); ; {
		count := 8 * int64(pool.Workers())
		if !t.content.Packed {
			count = min(count, (t.content.File.Size()-start)/stretchSize+1)
		}
		round := make([]*stretch, count)
		err := pool.Parallel(ctx, len(round), func(_, i int) error {
			from := start + int64(i)*stretchSize
			round[i] = t.readStretch(from, from+stretchSize, names)
			if task.Advance(t.progressOf(stretchSize)); storage.IsReadError(round[i].stopped) {
				return round[i].stopped
			}
			return nil
		})
		if err != nil {
			return err
		}
		for _, s := range round {
			if visit(s); s.stopped != nil {
				return nil
			}
		}
		start += count * stretchSize
	}
}

// progressOf estimates the bytes of the file that so many bytes of lines take.
func (t *table) progressOf(size int64) int64 {
	const usualRatio = 6
	if t.content.Packed {
		return size / usualRatio
	}
	return size
}

func (t *table) readStretch(from, to int64, names []string) *stretch {
	s := &stretch{builder: rowwise.NewBuilder(make([]*rowwise.Anchor, len(names)))}
	var parser jsonvalue.Parser
	lists, holdsIDs := make([]rowwise.Extent, len(names)), make([]bool, len(names))
	for i, name := range names {
		holdsIDs[i] = i == 0 || rows.IsEssential(name)
	}
	s.stopped = eachLine(t.content, from, to, func(l line) bool {
		if s.lines++; l.isBlank() {
			return true
		}
		err := l.parse(&parser, &s.row)
		for i := 0; i < len(names) && err == nil; i++ {
			lists[i], err = findList(&parser, names[i], holdsIDs[i], l.offset)
		}
		if err == nil {
			parser.Learn(&s.row)
			s.builder.Add(rowwise.Extent{Offset: l.offset, Size: int64(len(l.text))}, lists)
		} else if s.bad++; s.bad <= maxNamed {
			s.firstBad = append(s.firstBad, badLine{s.lines, err, l.unended})
		}
		return true
	})
	return s
}

// findList returns where a list lies in the line that was parsed last. Null is an empty list, and so is a mask that is absent.
func findList(parser *jsonvalue.Parser, name string, holdsIDs bool, offset int64) (rowwise.Extent, error) {
	kinds, wanted := jsonvalue.Numbers, "numbers"
	if holdsIDs {
		kinds, wanted = jsonvalue.Integers, "integers"
	}
	var list *jsonvalue.Value
	for i := range parser.Members {
		if member := &parser.Members[i]; string(member.Name) != name {
			continue
		} else if list != nil {
			return rowwise.Extent{}, fmt.Errorf("it has %q twice", name)
		} else if list = member; list.Kind != 0 && !list.HoldsOnly(kinds) {
			return rowwise.Extent{}, fmt.Errorf("its %q is not a list of %s", name, wanted)
		}
	}
	switch {
	case list != nil:
		return rowwise.TextExtent(offset, *list), nil
	case holdsIDs:
		return rowwise.Extent{}, fmt.Errorf("it has no %q", name)
	}
	return rowwise.Extent{Offset: offset}, nil
}
