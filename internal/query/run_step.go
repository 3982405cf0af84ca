package query

import (
	"context"
	"slices"
	"strings"

	"laltweb/internal/export"
	"laltweb/internal/order"
)

// NoSuchStep is the error of a step before a run's first or past its last.
type NoSuchStep struct{ error }

// A StepView says which of a step's rows are wanted, and how much of each.
type StepView struct {
	// MaxLen cuts a row's tokens, but not its list of pieces.
	MaxLen  int64
	Include export.Include
	// Findings adds the codes that name each piece's sample.
	Findings bool
	// UnusualFirst scores every row of the step, and sorts by that before it pages.
	UnusualFirst  bool
	Offset, Limit int64
}

// ParseInclude reads what a sample's include takes, and findings.
func (v *StepView) ParseInclude(names []string) (err error) {
	isFindings := func(name string) bool { return strings.EqualFold(name, "findings") }
	v.Findings = slices.ContainsFunc(names, isFindings)
	if v.Include, err = export.ParseInclude(slices.DeleteFunc(names, isFindings)); err != nil {
		return invalidf("%v, and here findings", err)
	}
	return nil
}

// A Step is some rows of one step. Their tokens have not been read.
type Step struct {
	*Replay
	StepView
	Number int64
	Rows   []StepRow
	// Total counts all the step's rows. Tokens counts those in view, and Longest is the most that one row has of them.
	Total, Tokens, Longest int64

	findings *runFindings
}

// A StepRow is a row with its place in the step.
type StepRow struct {
	order.Row
	Place int
	// Unusual is nil unless the rows were sorted by it.
	Unusual *Oddness
}

// Len returns the number of the row's tokens.
func (r StepRow) Len() (tokens int64) {
	for _, piece := range r.Pieces {
		tokens += piece.End - piece.Start
	}
	return tokens
}

// Step looks a step's rows up, and waits for the scans that the view needs.
func (r *Replay) Step(ctx context.Context, number int64, view StepView) (s *Step, err error) {
	if err := r.CheckStep(number); err != nil {
		return nil, NoSuchStep{err}
	}
	s = &Step{Replay: r, StepView: view, Number: number}
	drawn := make([]bool, len(r.Sources))
	for place, row := range r.Run.Step(number) {
		s.Rows, drawn[row.Source] = append(s.Rows, StepRow{Row: row, Place: place}), true
	}
	for source, e := range r.entries {
		if drawn[source] {
			if err := awaitInclude(ctx, e, r.Sources[source].Data, view.Include); err != nil {
				return nil, err
			}
		}
	}
	if view.Findings || view.UnusualFirst {
		if s.findings, err = r.findings(ctx, func(source int) bool { return drawn[source] }); err != nil {
			return nil, err
		}
	}
	if view.UnusualFirst {
		if s.Rows, err = s.sortedByOddness(ctx); err != nil {
			return nil, err
		}
	}
	s.Total = int64(len(s.Rows))
	s.Rows = s.Rows[min(view.Offset, s.Total):]
	s.Rows = s.Rows[:min(view.Limit, int64(len(s.Rows)))]
	for _, row := range s.Rows {
		count := min(row.Len(), view.MaxLen)
		s.Tokens, s.Longest = s.Tokens+count, max(s.Longest, count)
	}
	return s, nil
}

// Skipped returns the checks that could not run on the step's sources, or nil if no findings were asked for.
func (s *Step) Skipped() []SkippedCheck {
	if s.findings == nil {
		return nil
	}
	return s.findings.skipped
}

// FindingsOf returns the codes that name the sample of one of a row's pieces, if findings were asked for.
func (s *Step) FindingsOf(row StepRow, piece order.Piece) []string {
	if s.findings == nil {
		return nil
	}
	return s.findings.codesOf(row.Source, piece.Index)
}
