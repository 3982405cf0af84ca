package jsonl

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"laltweb/internal/dataset"
	"laltweb/internal/format"
	"laltweb/internal/format/jsonvalue"
	"laltweb/internal/format/rows"
	"laltweb/internal/format/rowwise"
	"laltweb/internal/pool"
	"laltweb/internal/storage"
	"laltweb/internal/tensor"
)

// maxNamed bounds the bad lines that a problem names.
const maxNamed = 10

// stretchSize is the bytes of one task of the indexing. Tests lower it.
var stretchSize int64 = 8 << 20

// A stretch is what indexing found of the lines that start in one part of a file.
type stretch struct {
	builder *rowwise.Builder
	row     jsonvalue.Type
	// lines counts all, and bad those that are no samples.
	lines, bad int64
	// firstBad has the first few, numbered within the stretch.
	firstBad []badLine
	// stopped is set when the file does not go on.
	stopped error
}

type badLine struct {
	number  int64
	err     error
	unended bool
}

func (t *table) IndexLists(ctx context.Context, task *format.Task, names []string) (*dataset.Layout, error) {
	stretches, err := t.readStretches(ctx, task, names)
	if err != nil {
		return nil, err
	}
	var row jsonvalue.Type
	var builders []*rowwise.Builder
	for _, s := range stretches {
		row.Merge(&s.row)
		builders = append(builders, s.builder)
	}
	dtypes := make([]tensor.DType, len(names))
	for i, name := range names {
		// A list may have been null or absent in every sound line.
		row.Merge(&jsonvalue.Type{Members: []jsonvalue.Member{{Name: name, Type: &jsonvalue.Type{Kinds: jsonvalue.List, Element: &jsonvalue.Type{}}}}})
		if row.Member(name) == nil {
			return nil, fmt.Errorf("its lines have too many different keys before %q", name)
		}
		dtypes[i] = rowwise.TextDType(row.Member(name).Element.Kinds)
	}
	layout, err := rowwise.Finish(builders, names, dtypes, row)
	if err != nil {
		return nil, err
	}
	layout.Fields = fieldsOf(&row)
	layout.Problem, layout.LastingProblem = t.describeDamage(stretches)
	if row.Overflowed() {
		layout.Assumed = []string{fmt.Sprintf("only the first %d keys are columns; an export as JSONL keeps the others too", len(row.Members))}
	}
	return layout, nil
}

// readStretches goes through the file in parallel. The size of a packed one is not known, so it goes in rounds.
func (t *table) readStretches(ctx context.Context, task *format.Task, names []string) (all []*stretch, err error) {
	done, err := t.content.TakeTurn(ctx)
	if err != nil {
		return nil, err
	}
	defer done()
	count := int(t.content.File.Size()/stretchSize) + 1
	if t.content.Packed {
		count = 4 * pool.Workers()
	}
	for {
		round := make([]*stretch, count)
		err := pool.Parallel(ctx, count, func(_, i int) error {
			from := int64(len(all)+i) * stretchSize
			round[i] = t.readStretch(from, from+stretchSize, names)
			task.Advance(t.progressOf(stretchSize))
			if storage.IsReadError(round[i].stopped) {
				return round[i].stopped
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
		if last := slices.IndexFunc(round, func(s *stretch) bool { return s.stopped != nil }); last >= 0 {
			return append(all, round[:last+1]...), nil
		}
		all = append(all, round...)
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
	s := &stretch{builder: rowwise.NewBuilder(len(names))}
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

// describeDamage names the bad lines, counting from 1 as editors do, and says why a packed file ends early.
// Lasting leaves out what a writer may yet finish.
func (t *table) describeDamage(stretches []*stretch) (problem, lasting string) {
	var lines, bad int64
	var named []badLine
	for _, s := range stretches {
		for _, b := range s.firstBad[:min(len(s.firstBad), maxNamed-len(named))] {
			named = append(named, badLine{lines + b.number, b.err, b.unended})
		}
		lines, bad = lines+s.lines, bad+s.bad
	}
	var problems []string
	if bad > 0 {
		problems = append(problems, fmt.Sprintf("%s %d is left out: %v", t.noun, named[0].number, named[0].err))
	}
	if bad > 1 {
		var others []string
		for _, b := range named[1:] {
			others = append(others, fmt.Sprint(t.noun, " ", b.number))
		}
		if bad > maxNamed {
			others = append(others, fmt.Sprintf("and %d more", bad-maxNamed))
		}
		problems = append(problems, "also left out: "+strings.Join(others, ", "))
	}
	if bad > 0 && !named[0].unended {
		lasting = strings.Join(problems, "; ")
	}
	if stopped := stretches[len(stretches)-1].stopped; !errors.Is(stopped, io.EOF) {
		problems = append(problems, fmt.Sprintf("nothing can be read from %s %d on: %s", t.noun, lines+1, rowwise.DescribeUnpackError(t.content.File, stopped)))
	}
	return strings.Join(problems, "; "), lasting
}
