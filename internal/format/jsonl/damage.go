package jsonl

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"laltweb/internal/format/rowwise"
)

// maxNamed bounds the bad lines that a problem names.
const maxNamed = 10

// damage is what is wrong with a run of lines.
type damage struct {
	// lines counts all, and bad those that are no samples.
	lines, bad int64
	// firstBad has the first few, numbered within the run from 1, as editors do.
	firstBad []badLine
	// stopped is io.EOF where the file ends, or why no more of it can be read.
	stopped error
}

type badLine struct {
	number  int64
	err     error
	unended bool
}

func (d *damage) append(next damage) {
	for _, b := range next.firstBad[:min(len(next.firstBad), maxNamed-len(d.firstBad))] {
		b.number += d.lines
		d.firstBad = append(d.firstBad, b)
	}
	d.lines, d.bad, d.stopped = d.lines+next.lines, d.bad+next.bad, next.stopped
}

// describe words the damage of a whole file. Lasting leaves out what a writer may yet finish.
func (t *table) describe(d damage) (problem, lasting string) {
	var problems, others []string
	for i, b := range d.firstBad {
		if i == 0 {
			problems = append(problems, fmt.Sprintf("%s %d is left out: %v", t.noun, b.number, b.err))
		} else {
			others = append(others, fmt.Sprint(t.noun, " ", b.number))
		}
	}
	if d.bad > maxNamed {
		others = append(others, fmt.Sprintf("and %d more", d.bad-maxNamed))
	}
	if others != nil {
		problems = append(problems, "also left out: "+strings.Join(others, ", "))
	}
	if d.bad > 0 && !d.firstBad[0].unended {
		lasting = strings.Join(problems, "; ")
	}
	if !errors.Is(d.stopped, io.EOF) {
		cause := rowwise.DescribeUnpackError(t.content.File, d.stopped)
		problems = append(problems, fmt.Sprintf("nothing can be read from %s %d on: %s", t.noun, d.lines+1, cause))
	}
	return strings.Join(problems, "; "), lasting
}
