package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/dustin/go-humanize"

	"laltweb/internal/catalog"
	"laltweb/internal/dataset"
	"laltweb/internal/export"
	"laltweb/internal/query"
	"laltweb/internal/storage"
)

// toStdout is the output that names no file.
const toStdout = "-"

type exportCommand struct {
	Output  string   `short:"o" type:"location" required:"" placeholder:"FILE" help:"The file to write, whole or not at all. With -, standard output."`
	Force   bool     `help:"Replace FILE if it exists, unless it is an input."`
	Format  string   `placeholder:"FORMAT" help:"jsonl, lalt or lalt16. Default: by FILE's extension, where .bin is lalt."`
	Include []string `placeholder:"FIELD" help:"What each line of JSONL has besides its ids: text, spans, labels, source."`
	Path    string   `arg:"" help:"The dataset to export, or with --tensor the tensor file."`
	filterFlags
	tensorFlags
}

var formatsByName = map[string]export.Format{"jsonl": export.JSONL, "lalt": export.LALT, "lalt16": export.LALT16}

func (cmd *exportCommand) format() (export.Format, error) {
	name := strings.ToLower(cmp.Or(cmd.Format, strings.TrimPrefix(filepath.Ext(cmd.Output), ".")))
	switch format, known := formatsByName[name]; {
	case known:
		return format, nil
	case cmd.Format != "":
		return "", fmt.Errorf("--format is %q; give jsonl, lalt or lalt16", cmd.Format)
	case name == "bin":
		return export.LALT, nil
	case name == "ndjson" || cmd.Output == toStdout:
		return export.JSONL, nil
	}
	return "", fmt.Errorf("the name %s does not tell the format; end it in .jsonl or .bin, or give --format", filepath.Base(cmd.Output))
}

func (cmd *exportCommand) Run(ctx context.Context, a *app) error {
	if cmd.tensorFlags != (tensorFlags{}) {
		return cmd.runTensor(ctx, a)
	}
	format, formatErr := cmd.format()
	include, includeErr := export.ParseInclude(trimmed(cmd.Include))
	if err := cmp.Or(formatErr, includeErr); err != nil {
		return usageError{err}
	}
	entry, filter, err := a.openOne(ctx, cmd.Path, cmd.filterFlags)
	if err != nil {
		return err
	}
	c, wanted := entry.Catalog(), query.ExportRequest{Format: format, Include: include, Filter: filter}
	defer c.Close()
	d, err := entry.Wait(ctx)
	if err != nil {
		return err
	}
	write, err := cmd.output(a, c, d)
	if err != nil {
		return usageError{err}
	}
	file, err := await(ctx, a, "checking", func(ctx context.Context) (export.File, error) {
		return query.Export(ctx, entry, wanted)
	})
	if err != nil {
		return err
	}

	var progress dataset.Progress
	stop := a.terminal.showProgress("exporting", progress.Fraction)
	err = write(func(out io.Writer) error { return file.Write(ctx, out, &progress) })
	if stop(); err == nil && cmd.Output != toStdout {
		fmt.Fprintf(a.stdout, "Wrote %s of %s samples to %s as %s.\n", humanize.Comma(file.Len()), humanize.Comma(d.Len()), printable(cmd.Output), format)
	}
	return err
}

// output returns the way to write --output, or why it must not be written.
func (cmd *exportCommand) output(a *app, c *catalog.Catalog, d *dataset.Dataset) (write func(fill func(io.Writer) error) error, err error) {
	if cmd.Output == toStdout {
		return func(fill func(io.Writer) error) error { return fill(a.stdout) }, nil
	}
	file := storage.Output{Path: cmd.Output, Replace: cmd.Force, Inputs: append(inputsOf(c, d), a.Config)}
	return file.Write, file.Check()
}

// inputsOf lists the files of the tensors, a model's too, and of the dataset if there is one.
func inputsOf(c *catalog.Catalog, d *dataset.Dataset) (paths []string) {
	add := func(files []*storage.File) {
		for _, file := range files {
			paths = append(paths, file.Path())
		}
	}
	for _, tensors := range c.TensorFiles() {
		add(tensors.Files())
	}
	if d == nil {
		return paths
	}
	for _, shard := range d.Shards {
		add(shard.Files)
	}
	if d.Vocabulary != nil {
		paths = append(paths, d.Vocabulary.Paths...)
	}
	return paths
}
