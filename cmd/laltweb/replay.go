package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"laltweb/internal/catalog"
	"laltweb/internal/discover"
	"laltweb/internal/order/settings"
	"laltweb/internal/query"
	"laltweb/internal/storage"
)

type replayCommand struct {
	Step    *int64   `xor:"question" placeholder:"N" help:"Print this step's rows. It has the number that the trainer's log gives it. Default: print the run's sources and its spikes."`
	Seen    string   `xor:"question" placeholder:"[DATASET:]INDEX" help:"Print the steps that held any of this sample."`
	Unusual bool     `help:"List the step's most unusual rows first, with their findings. This scans the sources once."`
	Limit   *int64   `placeholder:"N" help:"The most rows to print."`
	MaxLen  *int64   `placeholder:"N" help:"The most tokens to print of each row."`
	IDs     bool     `name:"ids" help:"Print ids, even where there is a tokenizer."`
	JSON    bool     `help:"Print what the API replies."`
	Include []string `placeholder:"FIELD" help:"What each row has besides its ids: findings, or with --json also what a batch includes."`

	From           []string `sep:"none" placeholder:"FILE" help:"The trainer's own config, or a log in which it printed its arguments. Later ones override earlier ones."`
	Log            string   `type:"location" placeholder:"FILE" help:"The losses: a CSV with step and loss columns, trainer_state.json, or what the trainer printed."`
	TrainerVersion string   `placeholder:"RELEASE" help:"The trainer's, such as 0.9. Default: the newest known."`

	Trainer string   `arg:"" help:"A run in --config, or a trainer: ${trainers}."`
	Flags   []string `arg:"" optional:"" sep:"none" help:"After --, the launch script's flags as they are."`
}

func (cmd *replayCommand) Run(ctx context.Context, a *app) error {
	if cmd.Step == nil && (cmd.Unusual || cmd.Limit != nil || cmd.MaxLen != nil || cmd.Include != nil) {
		return usageError{errors.New("--unusual, --limit, --max-len and --include are about one step; give --step")}
	}
	a.quiet()
	options, err := a.catalogOptions(nil)
	if err != nil {
		return err
	}
	options.Only, options.Runs = discover.Datasets, map[string]catalog.RunConfig{cmd.Trainer: cmd.config(options.Runs)}
	c, err := openCatalog(ctx, options)
	if err != nil {
		return err
	}
	defer c.Close()
	run := c.LookupRun(cmd.Trainer)
	replay, err := await(ctx, a, "shuffling", func(ctx context.Context) (*query.Replay, error) { return query.ReplayOf(ctx, run) })
	switch {
	case err != nil:
		return err
	case cmd.Step == nil && cmd.Seen == "":
		return cmd.printRun(ctx, a, run, replay)
	}
	for _, note := range replay.Assumed {
		fmt.Fprintln(a.terminal, "assumed:", printable(note))
	}
	if cmd.Step != nil {
		return cmd.printStep(ctx, a, replay)
	}
	return cmd.printSeen(ctx, a, replay)
}

// config lays the command's settings over those of the run that it names, if it names one.
func (cmd *replayCommand) config(configured map[string]catalog.RunConfig) catalog.RunConfig {
	config, ok := configured[cmd.Trainer]
	if !ok {
		config.Trainer = cmd.Trainer
	}
	config.Table = maps.Collect(maps.All(config.Table))
	config.Flags = slices.Concat(config.Flags, cmd.Flags)
	for name := range settings.ParseFlags(cmd.Flags).Values {
		maps.DeleteFunc(config.Table, func(key string, _ any) bool { return settings.Canonical(key) == name })
	}
	if cmd.TrainerVersion != "" {
		config.Table["version"] = cmd.TrainerVersion
	}
	for _, from := range cmd.From {
		config.From = append(config.From, fromWorkingFolder(from))
	}
	if cmd.Log != "" {
		config.Log = fromWorkingFolder(cmd.Log)
	}
	return config
}

// fromWorkingFolder keeps a path on the command line from being taken as relative to the config's folder.
func fromWorkingFolder(path string) string {
	if absolute, err := filepath.Abs(storage.ExpandHome(path)); err == nil && !storage.IsURL(path) {
		return absolute
	}
	return path
}

func (cmd *replayCommand) printSeen(ctx context.Context, a *app, replay *query.Replay) error {
	colon := strings.LastIndex(cmd.Seen, ":")
	index, ok := query.ParseInteger(cmd.Seen[colon+1:])
	if !ok {
		return usageError{fmt.Errorf("--seen is %.60q; give a sample as DATASET:INDEX, such as web:1204", cmd.Seen)}
	}
	steps, err := await(ctx, a, "searching", func(ctx context.Context) ([]int64, error) {
		return replay.Seen(ctx, cmd.Seen[:max(colon, 0)], index)
	})
	switch {
	case err != nil:
		return err
	case cmd.JSON:
		return json.NewEncoder(a.stdout).Encode(map[string]any{"steps": steps})
	case len(steps) == 0:
		fmt.Fprintln(a.terminal, "No step held any of that sample.")
	}
	out := bufio.NewWriter(a.stdout)
	for _, step := range steps {
		fmt.Fprintln(out, step)
	}
	return out.Flush()
}
