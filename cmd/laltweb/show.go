package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/dustin/go-humanize"

	"laltweb/internal/budget"
	"laltweb/internal/catalog"
	"laltweb/internal/dataset"
	"laltweb/internal/export"
	"laltweb/internal/query"
)

// maxShownTokens bounds the memory that one sample takes to print.
const maxShownTokens = 16 << 20

type showCommand struct {
	JSON    bool     `help:"Print the samples as the API lists them."`
	Include []string `placeholder:"FIELD" help:"With --json, what each sample has besides its ids. Default: text and labels, where there are any."`
	Sort    string   `placeholder:"NAME" help:"List by a measure or a column of numbers, or with a minus highest first, as in --sort=-repeated."`
	Offset  int64    `placeholder:"N" help:"Samples to skip."`
	Limit   int64    `default:"10" placeholder:"N" help:"The most samples to list. Default: ${default}."`
	MaxLen  *int64   `placeholder:"N" help:"The most tokens to print of each sample."`
	IDs     bool     `name:"ids" help:"Print ids, even where there is a tokenizer."`
	Color   string   `type:"word" enum:"auto,always,never" default:"auto" help:"Shade each token, and dim those that are not trained: ${enum}."`
	filterFlags

	Path    string  `arg:"" help:"The dataset."`
	Indices []int64 `arg:"" optional:"" name:"index" help:"The samples to print. Default: the first that the filters keep."`
}

func (cmd *showCommand) Run(ctx context.Context, a *app) error {
	if cmd.Offset < 0 || cmd.Limit < 0 || cmd.maxLen() < 0 {
		return usageError{errors.New("--offset, --limit and --max-len cannot be negative")}
	} else if cmd.Indices != nil && (len(cmd.given()) > 0 || cmd.Sort != "") {
		return usageError{errors.New("INDEX names the samples, so leave out --sort and the filters")}
	}
	entry, filter, err := a.openOne(ctx, cmd.Path, cmd.filterFlags)
	if err != nil {
		return err
	}
	defer entry.Catalog().Close()
	subset, err := ask(ctx, a, "filtering", entry, filter.Apply)
	if err != nil {
		return err
	}
	list, err := cmd.list(ctx, a, entry, subset)
	if err != nil {
		return err
	}
	if cmd.JSON {
		return printSampleList(ctx, a.stdout, &list, subset.Len())
	}
	indices := list.Indices
	out := bufio.NewWriter(a.stdout)
	printer := samplePrinter{out: out, color: cmd.colored(a.stdout), ids: cmd.IDs, maxLen: cmd.maxLen()}
	for _, index := range indices {
		if err := printer.printRow(ctx, subset.Data, index); err != nil {
			return err
		}
	}
	if cmd.Indices == nil && int64(len(indices)) < subset.Len() || len(indices) == 0 {
		fmt.Fprintf(out, "%s of %s samples shown.\n", humanize.Comma(int64(len(indices))), humanize.Comma(subset.Len()))
	}
	return out.Flush()
}

func (cmd *showCommand) maxLen() int64 {
	if cmd.MaxLen == nil {
		return maxShownTokens
	}
	return min(*cmd.MaxLen, maxShownTokens)
}

func (cmd *showCommand) colored(out io.Writer) bool {
	return cmd.Color == "always" || cmd.Color == "auto" && takesColor(out)
}

// list looks up the samples to print.
func (cmd *showCommand) list(ctx context.Context, a *app, entry *catalog.Entry, subset query.Subset) (query.SampleList, error) {
	include, err := export.ParseInclude(trimmed(cmd.Include))
	if err != nil {
		return query.SampleList{}, usageError{err}
	} else if cmd.Include == nil {
		include = export.Include{Text: subset.Data.Vocabulary != nil, Labels: subset.Data.MaskName() != ""}
	}
	return await(ctx, a, "listing", func(ctx context.Context) (list query.SampleList, err error) {
		indices := cmd.Indices
		if indices == nil {
			if indices, err = subset.Page(ctx, query.Order(cmd.Sort), cmd.Offset, cmd.Limit); err != nil {
				return list, err
			}
		}
		return query.ListSamples(ctx, entry, indices, query.View{MaxLen: cmd.maxLen(), Include: include})
	})
}

func printSampleList(ctx context.Context, stdout io.Writer, list *query.SampleList, total int64) error {
	var out export.Encoder
	out.Reset(stdout)
	out.Raw(fmt.Sprintf(`{"total":%d,"samples":[`, total))
	if err := list.Encode(ctx, &out, new(query.Buffers), budget.Replies.Limit()/8); err != nil {
		return err
	}
	out.Raw("]}\n")
	return out.Flush()
}

func readSample(d *dataset.Dataset, index, maxLen int64) (*dataset.Sample, error) {
	buffers := query.Buffers{Samples: []dataset.Sample{d.Find(index, 0, maxLen)}}
	return &buffers.Samples[0], buffers.Read(dataset.Extras{Labels: true, Attention: true})
}
