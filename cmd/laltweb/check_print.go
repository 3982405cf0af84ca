package main

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"laltweb/internal/analysis/checks"
	"laltweb/internal/catalog"
)

func printVerdict(out io.Writer, v verdict) {
	row := func(label, text string) { fmt.Fprintf(out, "  %-7s  %s\n", label, printable(text)) }
	gaps := slices.DeleteFunc(slices.Clone(v.Skipped), func(s checks.Skipped) bool { return s.Optional })
	fmt.Fprintln(out, printable(v.Name+": "+v.outcome(len(gaps))))
	for _, finding := range v.Findings {
		if finding.Accepted {
			row(string(finding.Severity), finding.Code+" (accepted): "+finding.Message)
			continue
		}
		row(string(finding.Severity), finding.Code+": "+finding.Message)
		row("", finding.Advice)
	}
	for _, guess := range v.Assumed {
		row("assumed", guess)
	}
	for _, skipped := range gaps {
		row("skipped", skipped.Code+": "+skipped.Reason)
	}
}

// outcome sums up a report in which some number of checks that should have run could not.
func (v verdict) outcome(gaps int) string {
	var counts []string
	for _, severity := range []checks.Severity{checks.Error, checks.Warning} {
		if n := v.count(severity); n > 0 {
			counts = append(counts, english.Plural(n, string(severity), ""))
		}
	}
	if accepted := len(v.Findings) - v.count(checks.Error) - v.count(checks.Warning); accepted > 0 {
		counts = append(counts, fmt.Sprint(accepted, " accepted"))
	}
	switch {
	case v.State == catalog.Failed:
		return "failed: " + *v.Problem
	case counts != nil:
		return strings.Join(counts, ", ")
	case gaps > 0:
		return fmt.Sprintf("not fully checked: %s could not run, and the other %d found nothing", english.Plural(gaps, "check", ""), v.Ran)
	}
	return fmt.Sprintf("no findings in %d checks", v.Ran)
}

// printTotals names the checks that only lack a model, once, and then counts the checks of all datasets.
func printTotals(out io.Writer, verdicts []verdict) {
	var ran, found, skipped, failed int
	var optional []string
	for _, v := range verdicts {
		ran, found, skipped = ran+v.Ran, found+len(v.Findings), skipped+len(v.Skipped)
		if v.State == catalog.Failed {
			failed++
		}
		for _, check := range v.Skipped {
			if check.Optional && !slices.Contains(optional, check.Code) {
				optional = append(optional, check.Code)
			}
		}
	}
	if optional != nil {
		fmt.Fprintf(out, "skipped without --model: %s\n", strings.Join(optional, ", "))
	}
	fmt.Fprintf(out, "%s ran, %d found something, %d could not run", english.Plural(ran, "check", ""), found, skipped)
	if failed > 0 {
		fmt.Fprintf(out, "; %s could not be checked at all", english.Plural(failed, "dataset", ""))
	}
	fmt.Fprintln(out)
}
