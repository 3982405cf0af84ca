package main

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"laltweb/internal/catalog"
	"laltweb/internal/dataset"
	"laltweb/internal/export"
	"laltweb/internal/query"
	"laltweb/internal/storage"
)

// An exportTarget is where --output leads.
type exportTarget struct {
	// stdout is nil unless the output goes there.
	stdout io.Writer
	// folder is empty, or ends in a separator.
	folder, name string
	// endsInSeparator says that the user named a folder.
	endsInSeparator bool
	replace         bool
	inputs          []string
}

func (cmd *exportCommand) target(ctx context.Context, a *app, c *catalog.Catalog) exportTarget {
	if cmd.Output == toStdout {
		return exportTarget{stdout: a.stdout}
	}
	path := storage.TrimSeparators(cmd.Output)
	t := exportTarget{endsInSeparator: path != cmd.Output, replace: cmd.Force, inputs: cmd.inputs(ctx, a, c)}
	t.folder, t.name = filepath.Split(path)
	return t
}

// resolve settles the format, by the output's name if no flag gave it.
func (t exportTarget) resolve(options export.Options, d *dataset.Dataset) (_ export.Options, err error) {
	if options.Format == "" {
		if options.Format, err = export.FormatFor(t.name, d); err != nil {
			return options, err
		}
	}
	return options.Resolve(d)
}

// check returns why the output must not be written, if there is a reason.
func (t exportTarget) check(ctx context.Context, output export.Output) error {
	if t.stdout != nil {
		return nil
	}
	if t.name == "" || output.Folder == "" && (t.endsInSeparator || t.name == "." || t.name == "..") {
		return fmt.Errorf("%s is a folder; name a file to write", t.folder+t.name+string(filepath.Separator))
	}
	return t.onDisk(ctx, output).Check()
}

func (t exportTarget) write(ctx context.Context, output export.Output) error {
	if t.stdout != nil {
		return output.Stream(ctx, t.stdout)
	}
	return t.onDisk(ctx, output).Write()
}

func (t exportTarget) onDisk(ctx context.Context, output export.Output) storage.Output {
	stored := storage.Output{
		Folder: t.folder + output.Folder, OwnFolder: output.Folder != "", Related: output.Related, Replace: t.replace, Inputs: t.inputs,
	}
	for _, file := range output.Files {
		stored.Files = append(stored.Files, storage.OutputFile{Name: file.Name, Write: func(out io.Writer) error { return file.Write(ctx, out) }})
	}
	return stored
}

// describe names what was written, for a message.
func (t exportTarget) describe(output export.Output) string {
	const mostListed = 4
	names := output.Names()
	switch n := len(names); {
	case output.Folder != "":
		return t.folder + output.Folder
	case n > mostListed:
		return fmt.Sprintf("%d files, from %s%s to %s", n, t.folder, names[0], names[n-1])
	}
	return t.folder + strings.Join(names, ", ")
}

// inputs lists the files that the command reads: of each dataset, its tokenizer
// and its benchmarks, of the tensors, and those that flags name.
func (cmd *exportCommand) inputs(ctx context.Context, a *app, c *catalog.Catalog) []string {
	paths, given := []string{a.Config}, cmd.given()
	for _, parameter := range query.FilterParameters() {
		if parameter.Form == query.SampleNumbers && given[parameter.Name] != nil {
			paths = append(paths, storage.ExpandHome(given[parameter.Name][0]))
		}
	}
	var files []*storage.File
	for _, tensors := range c.TensorFiles() {
		files = append(files, tensors.Files()...)
	}
	for _, entry := range c.Entries() {
		for _, benchmark := range entry.Benchmarks {
			files = append(files, benchmark.Files...)
		}
		d, err := entry.Wait(ctx)
		if err != nil {
			continue // The export fails too, if it depends on that dataset.
		}
		for _, shard := range d.Shards {
			files = append(files, shard.Files...)
		}
		if d.Vocabulary != nil {
			paths = append(paths, d.Vocabulary.Paths...)
		}
	}
	for _, file := range files {
		paths = append(paths, file.Path())
	}
	return paths
}
