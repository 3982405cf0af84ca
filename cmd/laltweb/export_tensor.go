package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"laltweb/internal/catalog"
	"laltweb/internal/dataset"
	"laltweb/internal/discover"
	"laltweb/internal/export"
	"laltweb/internal/npy"
	"laltweb/internal/tensor"
)

type tensorFlags struct {
	Tensor    string `group:"Tensors" placeholder:"NAME" help:"Write this tensor of PATH as .npy, in place of samples. Give its name or its id."`
	Select    string `group:"Tensors" placeholder:"SLICE" help:"The part to write, in numpy's basic slicing, such as --select=0:100:2,-1."`
	Transpose bool   `group:"Tensors" help:"Reverse the selection's axes."`
}

func (cmd *exportCommand) runTensor(ctx context.Context, a *app) error {
	switch {
	case cmd.Tensor == "":
		return usageError{errors.New("--select and --transpose need --tensor")}
	case cmd.Output == "":
		return usageError{errNoOutput}
	case cmd.Format != "" && !strings.EqualFold(cmd.Format, "npy"):
		return usageError{fmt.Errorf("--format is %q, but a tensor is written as npy", cmd.Format)}
	case len(cmd.Include)+len(cmd.given()) > 0 || cmd.IDsOnly || cmd.DryRun || cmd.OutDType != "" || cmp.Or(cmd.Shuffle, cmd.ShardTokens) != nil:
		return usageError{errors.New("--tensor takes --select and --transpose, not the flags that choose samples")}
	}
	options, err := a.catalogOptions([]string{cmd.Path})
	if err != nil {
		return err
	}
	// Neither a model nor the config's datasets may add to what PATH holds.
	options.Only, options.Sources, options.Settings, options.PerDataset = discover.Tensors, options.Sources[:1], catalog.Settings{}, nil
	c, err := openCatalog(ctx, options)
	if err != nil {
		return err
	}
	defer c.Close()
	files := c.TensorFiles()
	if len(files) != 1 {
		return usageError{fmt.Errorf("%s holds %d tensor files, and an export takes one; name it", cmd.Path, len(files))}
	}
	selection, err := cmd.selection(files[0])
	if err != nil {
		return err
	}
	var progress dataset.Progress
	progress.Expect(selection.Count())
	target := cmd.target(ctx, a, c)
	output := export.SingleFile(target.name, func(ctx context.Context, out io.Writer) error {
		return npy.Write(ctx, out, selection.Reporting(progress.Advance))
	})
	if err := target.check(ctx, output); err != nil {
		return usageError{err}
	}
	stop := a.terminal.showProgress("exporting", progress.Fraction)
	err = target.write(ctx, output)
	if stop(); err == nil && cmd.Output != toStdout {
		fmt.Fprintf(a.stdout, "Wrote an array of shape %v to %s.\n", selection.Shape(), printable(cmd.Output))
	}
	return err
}

func (flags tensorFlags) selection(f *catalog.TensorFile) (*tensor.Selection, error) {
	t := f.Named(flags.Tensor)
	if id, err := strconv.Atoi(flags.Tensor); t == nil && err == nil && 0 <= id && id < len(f.Tensors) {
		t = f.Tensors[id]
	}
	if t == nil && f.Damage != nil {
		return nil, f.Damage
	} else if t == nil {
		return nil, usageError{fmt.Errorf("%s has no tensor %q; laltweb info lists them", f.Name, flags.Tensor)}
	}
	selection, err := t.Select(flags.Select, flags.Transpose)
	if _, bad := errors.AsType[tensor.RequestError](err); bad {
		return nil, usageError{fmt.Errorf("--%w", err)}
	}
	return selection, err
}
