package jsonl

import (
	"errors"
	"fmt"
	"io"

	"laltweb/internal/dataset"
	"laltweb/internal/format"
	"laltweb/internal/format/jsonvalue"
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

// A sample is what a file's first lines say of its columns.
type sample struct {
	parser jsonvalue.Parser
	row    jsonvalue.Type
	// votes is positive for a key that has a list of integers in over a third of the lines, so that a bad line does not decide.
	votes map[string]int

	lines, sound int
	// firstBad says what is wrong with line number firstBadLine.
	firstBad     error
	firstBadLine int
	mentionsIDs  bool
}

func (t *table) readFirstLines() ([]dataset.Field, error) {
	s := sample{votes: map[string]int{}}
	stopped := eachLine(t.content, 0, sampleBytes, s.add)
	if stopped == nil && s.sound == 0 {
		stopped = eachLine(t.content, sampleBytes, searchBytes, s.add)
	}
	switch {
	case storage.IsReadError(stopped):
		return nil, stopped
	case s.sound > 0:
		return s.fields(), nil
	case stopped != nil && !errors.Is(stopped, io.EOF):
		return nil, errors.New(rowwise.DescribeUnpackError(t.content.File, stopped))
	case s.firstBad == nil && stopped != nil:
		return nil, errEmpty
	case s.firstBad == nil:
		return nil, fmt.Errorf("its first %d bytes are blank", searchBytes)
	}
	reason := fmt.Sprintf("it needs one JSON object a line, and none is; %s %d: %v", t.noun, s.firstBadLine, s.firstBad)
	if s.mentionsIDs {
		return nil, errors.New(reason)
	}
	return nil, format.NoIDs(reason)
}

// add reports whether more lines are wanted.
func (s *sample) add(l line) bool {
	if s.lines++; l.isBlank() {
		return true
	}
	if err := l.parse(&s.parser, &s.row); err != nil {
		if s.firstBad == nil {
			s.firstBad, s.firstBadLine = err, s.lines
		}
		s.mentionsIDs = s.mentionsIDs || idsKey.Match(l.text[:min(len(l.text), sniffSize)])
		return true
	}
	s.parser.Learn(&s.row)
	for _, m := range s.parser.Members {
		if m.HoldsOnly(jsonvalue.Integers) && m.Length > 0 {
			s.votes[string(m.Name)] += 2
		} else if m.Kind != 0 && !m.HoldsOnly(0) {
			s.votes[string(m.Name)]--
		}
	}
	s.sound++
	return s.sound < sampleLines
}

func (s *sample) fields() []dataset.Field {
	integers := jsonvalue.Type{Kinds: jsonvalue.List, Element: &jsonvalue.Type{Kinds: jsonvalue.Int}}
	fields := fieldsOf(&s.row)
	for i, field := range fields {
		if s.votes[field.Name] > 0 {
			fields[i] = integers.Field(field.Name)
		}
	}
	return fields
}
