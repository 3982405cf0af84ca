package export

import (
	"errors"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/parquet/file"
)

// A leaf is one column of a Parquet file: the primitive values at the end of a
// path through a nested field. Parquet stores them flat, with two levels for
// each. The definition level says how far down the path the data goes before a
// null or an empty list ends it. The repetition level says which list goes on,
// and is 0 at the start of a row.
type leaf struct {
	name     string
	path     []step
	integers bool

	definitions, repetitions []int16
	// The values are these spans of one array.
	values  arrow.Array
	spans   []span
	scratch []byte
}

type span struct{ from, to int }

func (l *leaf) repeated() bool { return l.path[len(l.path)-1].repetition > 0 }

// write adds the leaf's part of a batch to its column.
func (l *leaf) write(column file.ColumnChunkWriter, batch arrow.RecordBatch) error {
	l.definitions, l.repetitions, l.spans = l.definitions[:0], l.repetitions[:0], l.spans[:0]
	err := l.add(l.path, batch.Column(l.path[0].child), span{0, int(batch.NumRows())}, 0)
	if err == nil {
		err = l.writeValues(column)
	}
	if l.values = nil; err != nil {
		return fmt.Errorf("column %s: %w", l.name, err)
	}
	return nil
}

// add notes a span of the array at the path's first step. Its first value has the given repetition level.
func (l *leaf) add(path []step, values arrow.Array, s span, repetition int16) error {
	at := path[0]
	if extension, ok := values.(array.ExtensionArray); ok {
		values = extension.Storage()
	}
	allNull := values.DataType().ID() == arrow.NULL
	for ; s.from < s.to; repetition = at.repetition {
		run, null := s, allNull || values.IsNull(s.from)
		if !allNull && values.NullN() > 0 {
			for run.to = s.from + 1; run.to < s.to && values.IsNull(run.to) == null; {
				run.to++
			}
		}
		if s.from = run.to; !null {
			if err := l.addPresent(path, values, run, repetition); err != nil {
				return err
			}
		} else if at.null == at.present {
			return errors.New("it has a null, which its schema forbids")
		} else {
			l.addLevels(run.to-run.from, at.null, repetition, at.repetition)
		}
	}
	return nil
}

// addPresent is add for a span without nulls.
func (l *leaf) addPresent(path []step, values arrow.Array, s span, repetition int16) (err error) {
	at := path[0]
	switch nested := values.(type) {
	case *array.Struct:
		return l.add(path[1:], nested.Field(path[1].child), s, repetition)
	case *array.Dictionary:
		for i := s.from; i < s.to && err == nil; i, repetition = i+1, at.repetition {
			entry := nested.GetValueIndex(i)
			err = l.add(path, nested.Dictionary(), span{entry, entry + 1}, repetition)
		}
	case array.ListLike:
		for i := s.from; i < s.to && err == nil; i, repetition = i+1, at.repetition {
			if from, to := nested.ValueOffsets(i); from == to {
				l.addLevels(1, at.present, repetition, repetition)
			} else {
				err = l.add(path[1:], nested.ListValues(), span{int(from), int(to)}, repetition)
			}
		}
	default:
		l.addLevels(s.to-s.from, at.present, repetition, at.repetition)
		if last := len(l.spans) - 1; last >= 0 && l.spans[last].to == s.from {
			l.spans[last].to = s.to
		} else {
			l.values, l.spans = values, append(l.spans, s)
		}
	}
	return err
}

func (l *leaf) addLevels(n int, definition, firstRepetition, laterRepetition int16) {
	l.definitions, l.repetitions = appendCopies(l.definitions, definition, n), appendCopies(l.repetitions, laterRepetition, n)
	l.repetitions[len(l.repetitions)-n] = firstRepetition
}

// appendCopies doubles what it has filled, so that long runs go at the speed of copy.
func appendCopies(levels []int16, level int16, n int) []int16 {
	start := len(levels)
	levels = slices.Grow(levels, n)[:start+n]
	run := levels[start:]
	filled := min(n, 16)
	for i := range filled {
		run[i] = level
	}
	for filled < n {
		filled += copy(run[filled:], run[:filled])
	}
	return levels
}
