package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"laltweb/internal/catalog"
	"laltweb/internal/discover"
	"laltweb/internal/query"
)

type indexCommand struct {
	Part       share    `placeholder:"I/N" help:"Do only the Ith of N shares of the shards, counting from 0."`
	Similarity string   `placeholder:"SHARE" help:"Also prepare the search for near-duplicates from this similarity up, such as 0.8."`
	Paths      []string `arg:"" optional:"" name:"path" help:"What to index."`
}

type share discover.Share

func (s *share) UnmarshalText(text []byte) error {
	i, n, _ := strings.Cut(string(text), "/")
	part, partErr := strconv.Atoi(strings.TrimSpace(i))
	of, ofErr := strconv.Atoi(strings.TrimSpace(n))
	if *s = (share{Part: part, Of: of}); partErr != nil || ofErr != nil || part < 0 || part >= of {
		return fmt.Errorf("%q is not a share; give I/N with I from 0 to N-1, such as 0/8", text)
	}
	return nil
}

func (cmd *indexCommand) Run(ctx context.Context, a *app) error {
	similarity, err := query.ParseSimilarity(cmd.Similarity)
	if err != nil {
		return err
	}
	a.willScan = true
	c, err := a.index(ctx, cmd.Paths, discover.Share(cmd.Part))
	if err != nil {
		return err
	}
	defer c.Close()
	if c.Cache() == nil {
		return usageError{errors.New("this user has no cache folder; name one with --cache-dir")}
	}
	var failed error
	for _, entry := range c.Entries() {
		if _, err := entry.Wait(ctx); err != nil {
			failed = errReported // The log has said why.
		} else if err := cmd.analyze(ctx, a, entry, similarity); ctx.Err() != nil || c.Cache().Err() != nil {
			return cmp.Or(ctx.Err(), c.Cache().Err())
		} else if err != nil {
			a.log.Error().Str("dataset", entry.Name).Err(err).Msg("cannot be analyzed")
			failed = errReported
		}
	}
	return cmp.Or(c.Cache().Err(), failed)
}

func (cmd *indexCommand) analyze(ctx context.Context, a *app, entry *catalog.Entry, similarity query.Similarity) error {
	_, err := await(ctx, a, "analyzing "+entry.Name, func(ctx context.Context) (struct{}, error) {
		err := query.Index(ctx, entry, cmd.Part.Of <= 1)
		if err == nil && similarity != 0 {
			err = query.Sketch(ctx, entry, similarity)
		}
		return struct{}{}, err
	})
	return err
}
