package main

import (
	"fmt"
	"io"

	"github.com/dustin/go-humanize/english"

	"laltweb/internal/catalog"
)

// printPassedOver lists the data files that are in no dataset: the first few, or all.
func printPassedOver(out io.Writer, files []catalog.PassedOver, all bool) {
	const few = 5
	if len(files) == 0 {
		return
	}
	fmt.Fprintf(out, "\n%s passed over\n", english.Plural(len(files), "file", ""))
	for i, file := range files {
		if i == few && !all {
			fmt.Fprintf(out, "  and %d more, which --passed-over lists\n", len(files)-few)
			return
		}
		fmt.Fprintf(out, "  %s\n", printable(file.Path+": "+file.Reason))
	}
}
