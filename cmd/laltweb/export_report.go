package main

import (
	"fmt"
	"io"

	"github.com/dustin/go-humanize"

	"laltweb/internal/query"
)

func printRemovals(out io.Writer, preview *query.ExportPreview) {
	for _, removal := range preview.Removed {
		fmt.Fprintf(out, "%s removed %s samples and %s tokens.\n", printable(removal.Filter), humanize.Comma(removal.Samples), humanize.Comma(removal.Tokens))
	}
}

func printDryRun(out io.Writer, preview *query.ExportPreview) {
	fmt.Fprintf(out, "Would keep %s of %s samples and %s of %s tokens.\n",
		humanize.Comma(preview.Samples), humanize.Comma(preview.InputSamples), humanize.Comma(preview.Tokens), humanize.Comma(preview.InputTokens))
	if preview.Refusal != nil {
		fmt.Fprintf(out, "The export would be refused: %s.\n", printable(preview.Refusal.Detail))
	}
	printNotes(out, preview)
}

func printWritten(out io.Writer, preview *query.ExportPreview, files string) {
	format, partial := preview.Format, ""
	if preview.DType != nil {
		format += ", in " + *preview.DType
	}
	if preview.Partial {
		partial = " The copy is partial."
	}
	fmt.Fprintf(out, "Wrote %s of %s samples (%s tokens) to %s as %s.%s\n",
		humanize.Comma(preview.Samples), humanize.Comma(preview.InputSamples), humanize.Comma(preview.Tokens), printable(files), format, partial)
}

func printNotes(out io.Writer, preview *query.ExportPreview) {
	for _, note := range preview.Notes {
		fmt.Fprintf(out, "Note: %s.\n", printable(note))
	}
}
