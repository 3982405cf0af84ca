package checks

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"laltweb/internal/analysis"
)

// CannotRun is a judge's reason why its check is skipped. It names the
// flag that would let the check run, if there is one.
type CannotRun string

func (why CannotRun) Error() string { return string(why) }

// needsModel skips the checks that nobody expects to run unless they give a model.
const needsModel CannotRun = "needs --model"

// A notAsked error is from a check that has nothing to look for until the user
// gives it something. It has neither run nor been skipped.
type notAsked string

func (why notAsked) Error() string { return string(why) }

// Skipped is a check that could not run.
type Skipped struct {
	Code   string `json:"code"`
	Reason string `json:"reason"`
	// Optional says that the check only lacks a model, which most runs do not give.
	Optional bool `json:"optional,omitempty"`
}

// A Report is the outcome of all checks. It does not change, and holds nothing
// that grows with the data.
type Report struct {
	// Findings lack the functions that work out more of their samples.
	Findings []Finding `json:"findings"`
	Skipped  []Skipped `json:"skipped"`
	Ran      int       `json:"n_checks_run"`
	// Assumed lists what the checks passed on a guess.
	Assumed []string `json:"assumed"`
}

// EmptyReport returns a report of nothing.
func EmptyReport() *Report {
	return &Report{Findings: []Finding{}, Skipped: []Skipped{}, Assumed: []string{}}
}

// Judge runs every check, and marks the findings whose codes are accepted.
func (e *Evidence) Judge(ctx context.Context, accepted []string) (*Report, error) {
	report := EmptyReport()
	e.assumed = nil
	for _, check := range All() {
		f, err := e.run(ctx, check)
		if why, ok := errors.AsType[CannotRun](err); ok {
			report.Skipped = append(report.Skipped, Skipped{check.Code, string(why), why == needsModel})
			continue
		} else if _, ok := errors.AsType[notAsked](err); ok {
			continue
		} else if err != nil {
			return nil, err
		}
		if report.Ran++; f != nil {
			f.Accepted, f.Select, f.Locate, f.TokenIDs = slices.Contains(accepted, check.Code), nil, nil, nil
			report.Findings = append(report.Findings, *f)
		}
	}
	report.Assumed = append(report.Assumed, e.assumed...)
	return report, nil
}

// Finding runs one check, given one of [Codes]. The finding is nil if nothing is
// found. A check that cannot run must not pass for that, so it is an [analysis.Unanswerable] error.
func (e *Evidence) Finding(ctx context.Context, code string) (*Finding, error) {
	f, err := e.run(ctx, All()[slices.Index(Codes(), code)])
	_, skipped := errors.AsType[CannotRun](err)
	if _, unasked := errors.AsType[notAsked](err); skipped || unasked {
		return nil, analysis.Unanswerable(fmt.Sprintf("cannot filter by %s, as that check was skipped: %v", code, err))
	}
	return f, err
}

// Guesses returns what the checks that have run assumed.
func (e *Evidence) Guesses() []string { return e.assumed }

func (e *Evidence) run(ctx context.Context, check Check) (*Finding, error) {
	f, err := check.judge(ctx, e)
	if f == nil || err != nil {
		return nil, err
	}
	named := *f
	named.Code, named.Severity = check.Code, check.Severity
	if named.Advice == "" {
		named.Advice = check.Advice
	}
	if named.Examples == nil {
		named.Examples = []Example{}
	}
	return &named, nil
}

// Find returns the finding with a code, or one with a count of 0.
func (r *Report) Find(code string) Finding {
	if i := slices.IndexFunc(r.Findings, func(f Finding) bool { return f.Code == code }); i >= 0 {
		return r.Findings[i]
	}
	return Finding{}
}
