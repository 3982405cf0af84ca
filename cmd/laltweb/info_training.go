package main

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/dustin/go-humanize"

	"laltweb/internal/analysis/checks"
	"laltweb/internal/catalog"
	"laltweb/internal/dataset"
	"laltweb/internal/query"
)

// describeTraining prints what is trained on, where there are masks or turns. That takes a scan.
func (a *app) describeTraining(ctx context.Context, e *catalog.Entry, d *dataset.Dataset) {
	if d.MaskName() == "" && d.Chat == nil {
		return
	}
	training, err := ask(ctx, a, "counting "+e.Name, e, query.Training)
	if err != nil {
		printField(a.stdout, "trained", "cannot be counted: %v", err)
		return
	}
	printTraining(a.stdout, training, d.Tokens())
}

func printTraining(out io.Writer, t *checks.Training, tokens int64) {
	share := func(part, whole int64) string {
		return fmt.Sprintf("%s of %s tokens (%.0f%%)", humanize.Comma(part), humanize.Comma(whole), 100*float64(part)/float64(max(whole, 1)))
	}
	printField(out, "examples", "%s, and %s tokens of padding", humanize.Comma(t.Examples), humanize.Comma(t.PaddingTokens))
	if t.Mask != nil {
		printField(out, "trained", "%s, by %s", share(t.TrainedTokens, tokens), *t.Mask)
	} else {
		printField(out, "trained", "%s, as there is no mask", share(t.TrainedTokens, tokens))
	}
	if t.Template != nil {
		printField(out, "template", "%s", *t.Template)
	}
	for _, role := range slices.Sorted(maps.Keys(t.Roles)) {
		count := t.Roles[role]
		printField(out, role.String(), "%s turns, %s trained", humanize.Comma(count.Turns), share(count.TrainedTokens, count.Tokens))
	}
}
