package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"laltweb/internal/budget"
	"laltweb/internal/dataset"
	"laltweb/internal/export"
	"laltweb/internal/query"
)

// toStdout is the output that names no file.
const toStdout = "-"

type exportCommand struct {
	Output      string   `short:"o" type:"location" placeholder:"FILE" help:"What to write, whole or not at all. With -, standard output."`
	Force       bool     `help:"Replace FILE if it exists, unless it is an input."`
	Format      string   `type:"word" placeholder:"FORMAT" help:"One of ${exportFormats}. Default: the input's own, unless FILE's extension names another; with -o -, jsonl."`
	Include     []string `placeholder:"FIELD" help:"What each line of JSONL has besides its ids and columns: ${includeNames}."`
	IDsOnly     bool     `name:"ids-only" help:"Leave out labels, masks and other columns."`
	OutDType    string   `name:"out-dtype" placeholder:"TYPE" help:"The type to store ids in, such as uint16. Default: the input's in its own format, else the narrowest that fits."`
	Shuffle     *int64   `placeholder:"SEED" help:"Write the samples in a seeded random order."`
	ShardTokens *int64   `placeholder:"N" help:"Cut the output into shards of at most this many tokens."`
	DryRun      bool     `help:"Print what each filter removes, and write nothing."`
	Path        string   `arg:"" help:"The dataset to export, or with --tensor the tensor file."`
	filterFlags
	tensorFlags
}

// exportVars are the lists that the flags' help gives.
func exportVars() kong.Vars {
	return kong.Vars{"exportFormats": strings.Join(export.Names(), ", "), "includeNames": strings.Join(export.IncludeNames(), ", ")}
}

// options reads the flags. It leaves the format empty where the input and the output's name are to tell it.
func (cmd *exportCommand) options() (options export.Options, err error) {
	options = export.Options{Format: strings.TrimSpace(cmd.Format), IDsOnly: cmd.IDsOnly, Shuffle: cmd.Shuffle != nil}
	switch {
	case cmd.Output == "" && !cmd.DryRun:
		return options, errNoOutput
	case options.Format != "" && !slices.Contains(export.Names(), options.Format):
		return options, fmt.Errorf("--format is %q; give one of %s", cmd.Format, strings.Join(export.Names(), ", "))
	case cmd.Shuffle != nil && *cmd.Shuffle < 0:
		return options, fmt.Errorf("--shuffle is %d; give a seed of 0 or more", *cmd.Shuffle)
	case cmd.ShardTokens != nil && *cmd.ShardTokens < 1:
		return options, fmt.Errorf("--shard-tokens is %d; give 1 or more", *cmd.ShardTokens)
	case options.Format == "" && (cmd.Output == toStdout || cmd.Output == ""):
		options.Format = export.Names()[0]
	}
	options.Seed, options.ShardTokens = uint64(*cmp.Or(cmd.Shuffle, new(int64))), *cmp.Or(cmd.ShardTokens, new(int64))
	if options.Include, err = export.ParseInclude(trimmed(cmd.Include)); err == nil {
		options.DType, err = export.ParseType(cmd.OutDType)
	}
	return options, err
}

var errNoOutput = errors.New("give --output=FILE, or -o - for standard output")

func (cmd *exportCommand) Run(ctx context.Context, a *app) error {
	if cmd.tensorFlags != (tensorFlags{}) {
		return cmd.runTensor(ctx, a)
	}
	options, err := cmd.options()
	if err != nil {
		return usageError{err}
	}
	entry, filter, err := a.openOne(ctx, cmd.Path, cmd.filterFlags)
	if err != nil {
		return err
	}
	defer entry.Catalog().Close()
	d, err := entry.Wait(ctx)
	if err != nil {
		return err
	}
	target := cmd.target(ctx, a, entry.Catalog())
	if options, err = target.resolve(options, d); err != nil {
		return usageError{err}
	}
	// A name that is taken fails now, and not after a long scan.
	if !cmd.DryRun {
		if err := target.check(ctx, export.Outline(d, options, target.name)); err != nil {
			return usageError{err}
		}
	}
	preview, err := await(ctx, a, "checking", func(ctx context.Context) (*query.ExportPreview, error) {
		return query.PreviewExport(ctx, entry, query.ExportRequest{Options: options, Filter: filter})
	})
	if err != nil {
		return err
	}
	return cmd.write(ctx, a, target, preview)
}

func (cmd *exportCommand) write(ctx context.Context, a *app, target exportTarget, preview *query.ExportPreview) error {
	report := a.stdout
	if cmd.Output == toStdout && !cmd.DryRun {
		report = a.terminal
	}
	printRemovals(report, preview)
	if cmd.DryRun {
		printDryRun(report, preview)
		return nil
	} else if preview.Refusal != nil {
		return preview.Refusal
	}

	var progress dataset.Progress
	if cmd.Output == toStdout {
		target.name = preview.Plan.FileName("export")
	}
	output := preview.Plan.Output(target.name, budget.Replies.Limit(), &progress)
	defer output.Close()
	stop := a.terminal.showProgress("exporting", progress.Fraction)
	err := target.write(ctx, output)
	if stop(); err != nil {
		return err
	}
	if cmd.Output != toStdout {
		printWritten(report, preview, target.describe(output))
	}
	printNotes(a.terminal, preview)
	return nil
}
