package main

import (
	"fmt"
	"io"
	"slices"
	"text/tabwriter"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"laltweb/internal/catalog"
)

// printTensorFiles gives each file a line, and lists the tensors of one that is
// alone. Among datasets it leaves out .npy files, which are mostly their shards.
func printTensorFiles(out io.Writer, files []*catalog.TensorFile, afterDatasets bool) {
	files = slices.DeleteFunc(files, func(f *catalog.TensorFile) bool { return afterDatasets && f.Format == "npy" })
	if afterDatasets && len(files) > 0 {
		fmt.Fprintln(out)
	}
	for _, f := range files {
		fmt.Fprintf(out, "%s (%s, %s in %s)\n", printable(f.Name), f.Format, english.Plural(len(f.Tensors), "tensor", ""), humanize.Bytes(uint64(f.Bytes())))
		if err := f.Problem(); err != nil {
			fmt.Fprintf(out, "  problem: %s\n", printable(err.Error()))
		}
	}
	if len(files) != 1 || afterDatasets {
		return
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for id, t := range files[0].Tensors {
		fmt.Fprintf(table, "  %d\t%s\t%s\t%v\n", id, printable(t.Name), printable(t.TypeName()), t.Shape)
	}
	_ = table.Flush()
}
