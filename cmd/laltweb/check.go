package main

import (
	"context"
	"slices"

	"laltweb/internal/analysis/checks"
	"laltweb/internal/catalog"
	"laltweb/internal/discover"
	"laltweb/internal/query"
)

type checkCommand struct {
	JSON   bool     `help:"Print each dataset's findings as the API returns them."`
	Strict bool     `help:"Exit with 1 on a warning too."`
	Paths  []string `arg:"" optional:"" name:"path" help:"What to check."`
}

// A verdict is one dataset's report. A dataset that failed has an empty one.
type verdict struct {
	Name    string        `json:"name"`
	State   catalog.State `json:"state"`
	Problem *string       `json:"problem"`
	*checks.Report
}

// count leaves out the findings that are accepted.
func (v verdict) count(severity checks.Severity) (n int) {
	for _, finding := range v.Findings {
		if finding.Severity == severity && !finding.Accepted {
			n++
		}
	}
	return n
}

func (cmd *checkCommand) Run(ctx context.Context, a *app) error {
	a.printsStates, a.willScan = true, true
	c, err := a.index(ctx, cmd.Paths, discover.Share{})
	if err != nil {
		return err
	}
	defer c.Close()
	verdicts := []verdict{}
	for _, entry := range c.Entries() {
		v := verdict{Name: entry.Name, State: entry.Stats().State, Problem: entry.Stats().Problem}
		if v.Report, err = ask(ctx, a, "checking "+entry.Name, entry, query.Findings); ctx.Err() != nil {
			return ctx.Err()
		} else if err != nil {
			v.State, v.Problem, v.Report = catalog.Failed, new(err.Error()), checks.EmptyReport()
		}
		if verdicts = append(verdicts, v); !cmd.JSON {
			printVerdict(a.stdout, v)
		}
	}
	if !cmd.JSON {
		printTotals(a.stdout, verdicts)
	} else if err := printJSON(a.stdout, map[string]any{"datasets": verdicts}); err != nil {
		return err
	}
	if slices.ContainsFunc(verdicts, cmd.fails) {
		return errReported
	}
	return nil
}

func (cmd *checkCommand) fails(v verdict) bool {
	return v.State == catalog.Failed || v.count(checks.Error) > 0 || cmd.Strict && v.count(checks.Warning) > 0
}
