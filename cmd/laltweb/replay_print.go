package main

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"laltweb/internal/catalog"
	"laltweb/internal/dataset"
	"laltweb/internal/export"
	"laltweb/internal/query"
)

// printRun prints what the run draws from each source, and the spikes in its log.
func (cmd *replayCommand) printRun(ctx context.Context, a *app, run *catalog.Run, replay *query.Replay) error {
	summary, err := await(ctx, a, "counting", func(ctx context.Context) (*query.RunSummary, error) { return query.Summarize(ctx, run) })
	if err != nil {
		return err
	}
	timeline, err := await(ctx, a, "counting", func(ctx context.Context) (*query.Timeline, error) {
		return replay.Timeline(ctx, dataset.AnyLength, 1, false)
	})
	if err != nil {
		return err
	} else if cmd.JSON {
		return json.NewEncoder(a.stdout).Encode(struct {
			*query.RunSummary
			Spikes []query.Spike `json:"spikes"`
		}{summary, timeline.Spikes})
	}
	out := tabwriter.NewWriter(a.stdout, 0, 0, 3, ' ', 0)
	fmt.Fprintf(out, "%s: steps %d to %d, %s tokens\n\n", summary.Trainer, replay.First, replay.Last(), humanize.Comma(*summary.Tokens))
	fmt.Fprintln(out, "source\tweight\ttokens drawn\ttokens held\tepochs")
	for _, s := range summary.Sources {
		fmt.Fprintf(out, "%s\t%.4g\t%s\t%s\t%.3f\n", printable(s.Dataset), *s.Weight, humanize.Comma(*s.Tokens), humanize.Comma(*s.Held), *s.Epochs)
	}
	fmt.Fprintln(out)
	if timeline.Bins[0].Loss != nil || timeline.TotalSpikes > 0 {
		fmt.Fprintf(out, "%s has %s\n", printable(*timeline.Log), english.Plural(timeline.TotalSpikes, "spike", ""))
	}
	for _, spike := range timeline.Spikes {
		fmt.Fprintf(out, "  step %d: loss %.4g, up from %.4g\n", spike.Step, *cmp.Or(spike.Loss, new(math.NaN())), spike.Baseline)
	}
	for _, note := range append(timeline.Assumed, summary.Assumed...) {
		fmt.Fprintln(out, "assumed:", printable(note))
	}
	return out.Flush()
}

func (cmd *replayCommand) printStep(ctx context.Context, a *app, replay *query.Replay) error {
	view := query.StepView{MaxLen: *cmp.Or(cmd.MaxLen, new(int64(math.MaxInt64))), Limit: *cmp.Or(cmd.Limit, new(int64(math.MaxInt64))), UnusualFirst: cmd.Unusual}
	if view.MaxLen < 0 || view.Limit < 0 {
		return usageError{errors.New("--limit and --max-len cannot be negative")}
	} else if err := view.ParseInclude(trimmed(cmd.Include)); err != nil {
		return err
	}
	view.Findings = view.Findings || cmd.Unusual
	step, err := await(ctx, a, "checking", func(ctx context.Context) (*query.Step, error) { return replay.Step(ctx, *cmd.Step, view) })
	if err != nil {
		return err
	}
	if cmd.JSON {
		var out export.Encoder
		out.Reset(a.stdout)
		if err := step.Encode(ctx, &out, fmt.Sprintf(`"total":%d,`, step.Total)); err != nil {
			return err
		}
		return out.Flush()
	}
	out := bufio.NewWriter(a.stdout)
	printer := samplePrinter{out: out, color: takesColor(a.stdout), ids: cmd.IDs}
	err = step.Each(ctx, dataset.Extras{Labels: true, Attention: true}, func(row *query.ReadRow) error {
		printer.print(headingStyle, printable(rowHeading(step, row))+"\n")
		printer.printTokens(row.Data, &row.Joined)
		_, err := fmt.Fprint(out, "\n\n")
		return err
	})
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "Step %d: %s of %s rows shown.\n", step.Number, humanize.Comma(int64(len(step.Rows))), humanize.Comma(step.Total))
	if skipped := len(step.Skipped()); skipped > 0 {
		fmt.Fprintf(out, "%s could not run on its sources; laltweb check says why.\n", english.Plural(skipped, "check", ""))
	}
	return out.Flush()
}

// rowHeading names a row's pieces as a sample's number and a slice of it.
func rowHeading(step *query.Step, row *query.ReadRow) string {
	words := []string{fmt.Sprintf("row %d, micro-batch %d, rank %d: %s", row.Place, row.Micro, row.Rank, step.Sources[row.Source].Name)}
	for _, piece := range row.Pieces {
		words = append(words, fmt.Sprintf("%d[%d:%d]", piece.Index, piece.Start, piece.End))
		if codes := step.FindingsOf(row.StepRow, piece); len(codes) > 0 {
			words = append(words, "("+strings.Join(codes, ", ")+")")
		}
	}
	if odd := row.Unusual; odd != nil {
		words = append(words, fmt.Sprintf("- unusual by %.1f: %s", odd.Score, strings.ReplaceAll(odd.Reason, "_", " ")))
	}
	return strings.Join(words, " ")
}
