package main

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"laltweb/internal/analysis"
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
	*analysis.Report
}

func (v verdict) count(severity analysis.Severity) (n int) {
	for _, finding := range v.Findings {
		if finding.Severity == severity {
			n++
		}
	}
	return n
}

func (cmd *checkCommand) Run(ctx context.Context, a *app) error {
	a.printsStates = true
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
			v.State, v.Problem, v.Report = catalog.Failed, new(err.Error()), analysis.EmptyReport()
		}
		if verdicts = append(verdicts, v); !cmd.JSON {
			printVerdict(a.stdout, v)
		}
	}
	if cmd.JSON {
		if err := printJSON(a.stdout, map[string]any{"datasets": verdicts}); err != nil {
			return err
		}
	}
	if slices.ContainsFunc(verdicts, cmd.fails) {
		return errReported
	}
	return nil
}

func (cmd *checkCommand) fails(v verdict) bool {
	return v.State == catalog.Failed || v.count(analysis.Error) > 0 || cmd.Strict && len(v.Findings) > 0
}

func printVerdict(out io.Writer, v verdict) {
	var counts []string
	for _, severity := range []analysis.Severity{analysis.Error, analysis.Warning} {
		if n := v.count(severity); n > 0 {
			counts = append(counts, english.Plural(n, string(severity), ""))
		}
	}
	outcome := strings.Join(counts, ", ")
	if v.State == catalog.Failed {
		outcome = "failed: " + *v.Problem
	} else if counts == nil {
		outcome = "no findings"
	}
	fmt.Fprintln(out, printable(v.Name+": "+outcome))
	for _, finding := range v.Findings {
		fmt.Fprintf(out, "  %-7s  %s: %s\n", finding.Severity, finding.Code, printable(finding.Message))
	}
	for _, skipped := range v.Skipped {
		fmt.Fprintf(out, "  skipped  %s: %s\n", skipped.Code, skipped.Reason)
	}
}
