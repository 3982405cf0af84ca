package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/rs/zerolog"

	"laltweb/internal/catalog"
	"laltweb/internal/dataset"
)

type infoCommand struct {
	JSON       bool     `help:"Print what GET /api/v1/datasets returns."`
	PassedOver bool     `help:"List every data file that is in no dataset, with the reason."`
	Paths      []string `arg:"" optional:"" name:"path" help:"What to describe."`
}

func (cmd *infoCommand) Run(ctx context.Context, a *app) error {
	a.printsStates = true
	options, err := a.catalogOptions(cmd.Paths)
	if err != nil {
		return err
	}
	c, err := a.openIndexed(ctx, options)
	if err != nil {
		return err
	}
	defer c.Close()
	entries := c.Entries()
	if cmd.JSON {
		listing := c.List(entries)
		if cmd.PassedOver {
			listing.PassedOver = c.PassedOver()
		}
		err = printJSON(a.stdout, listing)
	} else {
		for i, entry := range entries {
			if i > 0 {
				fmt.Fprintln(a.stdout)
			}
			printStats(a.stdout, entry.Stats())
			if d, err := entry.Wait(ctx); err == nil {
				a.describeTraining(ctx, entry, d)
				printHistogram(a.stdout, d.Lengths)
			}
		}
		printTensorFiles(a.stdout, c.TensorFiles(), len(entries) > 0)
		printPassedOver(a.stdout, c.PassedOver(), cmd.PassedOver)
	}
	if files := c.TensorFiles(); len(entries) == 0 && !slices.ContainsFunc(files, (*catalog.TensorFile).Listable) {
		return fmt.Errorf("nothing could be opened: %w", files[0].Damage)
	}
	opened := func(e *catalog.Entry) bool { return e.Stats().State != catalog.Failed }
	if err == nil && len(entries) > 0 && !slices.ContainsFunc(entries, opened) {
		return fmt.Errorf("nothing could be opened: %s", *entries[0].Stats().Problem)
	}
	return err
}

// quiet keeps the log from repeating what a command is about to print.
func (a *app) quiet() {
	if a.log.GetLevel() == zerolog.InfoLevel {
		a.log = a.log.Level(zerolog.WarnLevel)
	}
}

func printJSON(out io.Writer, value any) error {
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// printField prints one labelled line of a dataset's description.
func printField(out io.Writer, label, format string, args ...any) {
	fmt.Fprintf(out, "  %-10s %s\n", label, printable(fmt.Sprintf(format, args...)))
}

func printStats(out io.Writer, s *catalog.Stats) {
	fmt.Fprintf(out, "%s (%s)\n", printable(s.Name), s.State)
	if s.Problem != nil {
		printField(out, "problem", "%s", *s.Problem)
	}
	printField(out, "files", "%s, %s in %s", s.Format, humanize.Bytes(uint64(s.Bytes)), english.Plural(s.Shards, "shard", ""))
	if s.Samples != nil && s.DType != nil {
		printField(out, "samples", "%s %s", humanize.Comma(*s.Samples), english.PluralWord(int(*s.Samples), string(*s.Unit), ""))
		printField(out, "tokens", "%s as %s", humanize.Comma(*s.Tokens), *s.DType)
	}
	if l := s.Lengths; l != nil && l.Min != nil {
		printField(out, "lengths", "min %d, p50 %d, p90 %d, p99 %d, max %d; mean %.2f, std %.2f", *l.Min, *l.P50, *l.P90, *l.P99, *l.Max, *l.Mean, *l.Std)
	}
	if s.VocabSize != nil {
		printField(out, "vocabulary", "%s", humanize.Comma(*s.VocabSize))
	}
	if s.Tokenizer != nil {
		printField(out, "tokenizer", "%s", s.Tokenizer.Name)
	}
	for _, guess := range s.Assumed {
		printField(out, "assumed", "%s", guess)
	}
}

func printHistogram(out io.Writer, lengths dataset.Lengths) {
	const bins, barWidth = 12, 40
	summary, ok := lengths.Summary()
	if !ok {
		return
	}
	// On a linear scale, a long tail would leave all else in the first bin.
	h := lengths.Histogram(bins, summary.Max > 8*summary.P50)
	tallest, digits := slices.Max(h.Counts), len(fmt.Sprint(summary.Max))
	fmt.Fprintln(out)
	for i, count := range h.Counts {
		bar := strings.Repeat("█", int((count*barWidth+tallest-1)/tallest))
		fmt.Fprintf(out, "  %*d..%-*d  %-*s %s\n", digits, h.Edges[i], digits, h.Edges[i+1]-1, barWidth, bar, humanize.Comma(count))
	}
}
