package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strings"

	"laltweb/internal/analysis/search"
	"laltweb/internal/analysis/search/regex"
	"laltweb/internal/catalog"
	"laltweb/internal/discover"
	"laltweb/internal/query"
)

const (
	hitsAtOnce       = 2000
	maxContextTokens = 512
)

type searchCommand struct {
	Regex      bool   `short:"E" xor:"kind" help:"QUERY is a regular expression, in Go's syntax."`
	Pattern    bool   `xor:"kind" help:"QUERY names a built-in pattern: email, phone, ip or api_key."`
	IDs        bool   `name:"ids" xor:"kind" help:"QUERY is a run of ids, such as 464,3797."`
	IgnoreCase bool   `short:"i" help:"Let upper and lower case match each other."`
	Count      bool   `short:"c" help:"Print only the number of matches."`
	Limit      *int64 `short:"m" placeholder:"N" help:"The most hits to print of each dataset. Default: all."`
	Context    int64  `default:"8" placeholder:"N" help:"Tokens to show on each side. Default: ${default}."`
	JSON       bool   `help:"Print the counts and hits as the API names them, in one object for each dataset."`

	Path  string `arg:"" help:"Where to search."`
	Query string `arg:"" help:"The text to find."`
}

func (cmd *searchCommand) Run(ctx context.Context, a *app) error {
	wanted, err := cmd.query()
	if err != nil {
		return usageError{err}
	}
	a.quiet()
	c, err := a.index(ctx, []string{cmd.Path}, discover.Share{})
	if err != nil {
		return err
	}
	defer c.Close()
	out := hitPrinter{Writer: bufio.NewWriter(a.stdout), json: cmd.JSON, color: takesColor(a.stdout)}
	var matches int64
	var failures []error
	for _, entry := range c.Entries() {
		if len(c.Entries()) > 1 {
			out.prefix = printable(entry.Name) + ":"
		}
		n, err := cmd.search(ctx, a, entry, wanted, &out)
		if matches += n; err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", entry.Name, err))
		}
	}
	if err := errors.Join(append(failures, out.Flush())...); err != nil || matches > 0 {
		return err
	}
	return errReported
}

func (cmd *searchCommand) query() (q search.Query, err error) {
	q.IgnoreCase = cmd.IgnoreCase
	switch {
	case cmd.Query == "":
		err = errors.New("QUERY is empty")
	case cmd.limit() < 0 || cmd.Context < 0 || cmd.Context > maxContextTokens:
		err = fmt.Errorf("--limit must be 0 or more, and --context from 0 to %d", maxContextTokens)
	case cmd.Regex:
		q.Regex, err = cmd.Query, search.CheckRegex(cmd.Query)
	case cmd.Pattern:
		q.Regex, err = regex.ParseName(cmd.Query)
	case cmd.IDs:
		for _, text := range query.SplitList(cmd.Query) {
			id, ok := query.ParseInteger(text)
			if q.IDs = append(q.IDs, id); !ok {
				err = fmt.Errorf("%.60q is not an id; give whole numbers, separated by commas", text)
			}
		}
	default:
		q.Text = cmd.Query
	}
	return q, err
}

func (cmd *searchCommand) limit() int64 {
	if cmd.Count {
		return 0
	} else if cmd.Limit != nil {
		return *cmd.Limit
	}
	return math.MaxInt64
}

// search prints one dataset's hits, a page at a time, and returns the number of its matches.
func (cmd *searchCommand) search(ctx context.Context, a *app, entry *catalog.Entry, wanted search.Query, out *hitPrinter) (int64, error) {
	d, err := entry.Wait(ctx)
	if err != nil {
		return 0, err
	} else if err := wanted.Check(d); err != nil {
		return 0, usageError{err}
	}
	out.ids = d.Vocabulary == nil
	// A few hits need no scan of the whole dataset.
	counted := cmd.JSON || cmd.Count || cmd.limit() > hitsAtOnce
	request := query.SearchRequest{Query: wanted, Limit: min(cmd.limit(), hitsAtOnce), Context: cmd.Context, Count: counted}
	found, err := await(ctx, a, "searching "+entry.Name, func(ctx context.Context) (query.SearchPage, error) {
		return query.Search(ctx, entry, request)
	})
	if err != nil {
		return 0, err
	}
	if cmd.JSON {
		name, _ := json.Marshal(entry.Name)
		fmt.Fprintf(out, `{"name":%s,"count":%d,"n_samples":%d,"hits":[`, name, found.Matches, found.Samples)
		defer out.WriteString("]}\n") //nolint:errcheck // Flush returns it.
	} else if cmd.Count {
		fmt.Fprintf(out, "%s%d\n", out.prefix, found.Matches)
	}
	hits, total := found.Hits, min(found.Matches, cmd.limit())
	for printed := int64(0); ; {
		for _, hit := range hits {
			out.print(hit, printed == 0)
			printed++
		}
		if err := out.Flush(); err != nil || printed >= total {
			return found.Matches, err
		}
		if hits, err = found.Result.Hits(ctx, printed, min(total-printed, hitsAtOnce), cmd.Context); err != nil {
			return 0, err
		}
	}
}

// A hitPrinter writes hits as JSON, or each on a line after its sample and position.
type hitPrinter struct {
	*bufio.Writer
	json, color bool
	// prefix names the dataset, where there are several.
	prefix string
	// ids says that the dataset has no tokenizer, so its hits quote ids.
	ids bool
}

func (p *hitPrinter) print(hit search.Hit, first bool) {
	if p.json {
		if !first {
			_ = p.WriteByte(',')
		}
		encoded, _ := json.Marshal(hit)
		_, _ = p.Write(encoded)
		return
	}
	match := printable(hit.Match)
	if hit.Truncated {
		match += "…"
	}
	if p.color {
		match = matchStyle + match + plainStyle
	}
	line := printable(hit.Before) + match + printable(hit.After)
	if p.ids {
		line = strings.TrimSpace(hit.Before + " " + match + " " + hit.After)
	}
	fmt.Fprintf(p, "%s%d:%d:%s\n", p.prefix, hit.Index, hit.Start, line)
}
